/* What the readers of cubins share of libelf. */
#ifndef TMR_GPU_CUDA_CUBIN_ELF_H
#define TMR_GPU_CUDA_CUBIN_ELF_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

// clang-format off
#define LIBELF_FUNCTIONS(F) \
    F(elf64_getshdr) F(elf_end) F(elf_getdata) F(elf_getscn) F(elf_getshdrstrndx) F(elf_memory) \
    F(elf_nextscn) F(elf_strptr) F(elf_version)
// clang-format on

#define LIBELF_POINTER(name) __typeof__(name) *(name);

/* Filled by cubin_load_reader(). Use it with LOCK_IMAGES held. */
extern struct libelf { LIBELF_FUNCTIONS(LIBELF_POINTER) } libelf;

/* What a section holds, in the host's own types. Empty if it is missing or cut short. */
struct section {
    const Elf64_Shdr *header;
    const void *items;
    size_t count;
};

/* NULL if libelf is not loaded, or refuses the bytes. End it with elf_end(). */
Elf *cubin_open(const void *bytes, size_t size);

struct section cubin_section(Elf *cubin, const char *name, size_t item_size);

/* Where in the image the symbol is; 0 if it is elsewhere. */
uint64_t cubin_offset_of(Elf *cubin, const Elf64_Sym *symbol);

#endif
