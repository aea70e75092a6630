/* An ELF file on disk, mapped for ever. Nothing that it says is trusted. */
#ifndef TMR_SYMBOLS_ELF_FILE_H
#define TMR_SYMBOLS_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct bytes {
    const char *start;
    size_t size;
};

/* All zeros is no file, which has no sections. */
struct elf_file {
    char *path;
    struct stat status;
    struct bytes content;
    const Elf64_Shdr *sections;
    size_t section_count;
    struct bytes section_names;
};

bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* False once it has been written over, when to read it could fault. */
bool elf_file_is_intact(const struct elf_file *file);

/* NULL if there is none. */
const Elf64_Shdr *elf_file_section(const struct elf_file *file, const char *name);

/* Empty for NULL, and if the file does not have it whole. */
struct bytes elf_file_content(const struct elf_file *file, const Elf64_Shdr *section);

/* The same for a section of texts, by its number. It ends with a NUL. */
struct bytes elf_file_texts(const struct elf_file *file, size_t number);

/* Opens the file that its debug information was moved to, where debuggers look on this machine. */
bool elf_file_open_companion(const struct elf_file *file, struct elf_file *companion);

#endif
