#include "support/notes.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

enum {
    SMALLEST_PAGE = 4096,
    MOST_ADDED_PAGES = 256
};

struct stored_note {
    ElfW(Nhdr) header;
    char name[sizeof NOTE_NAME];
    int32_t words[];
};

struct search {
    unsigned type;
    struct elf_note found;
};

static size_t padded(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static const char *start_of(const struct dl_phdr_info *object, const ElfW(Phdr) * segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const char *)(object->dlpi_addr + segment->p_vaddr);
}

static struct elf_note find_in_segment(const char *at, const char *end, size_t alignment,
                                       unsigned type) {
    while (end - at >= (ptrdiff_t)sizeof(struct stored_note)) {
        const struct stored_note *note = (const void *)at;
        if (note->header.n_type == type && note->header.n_namesz == sizeof note->name &&
            memcmp(note->name, NOTE_NAME, sizeof note->name) == 0)
            return (struct elf_note){note->words, note->header.n_descsz / sizeof note->words[0]};
        at += padded(sizeof note->header + note->header.n_namesz, alignment) +
              padded(note->header.n_descsz, alignment);
    }
    return (struct elf_note){0};
}

static struct elf_note find_in_object(const struct dl_phdr_info *object, unsigned type) {
    struct elf_note note = {0};
    for (size_t i = 0; i < object->dlpi_phnum && !note.words; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = start_of(object, segment);
        if (segment->p_type == PT_NOTE)
            note = find_in_segment(start, start + segment->p_memsz, segment->p_align == 8 ? 8 : 4,
                                   type);
    }
    return note;
}

static bool holds_mark(const struct dl_phdr_info *object, const char *at) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = start_of(object, segment);
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && at >= start &&
            at + sizeof NOTE_MARK <= start + segment->p_memsz)
            return memcmp(at, NOTE_MARK, sizeof NOTE_MARK) == 0;
    }
    return false;
}

static const char *header_of(const struct dl_phdr_info *object) {
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            return start_of(object, &object->dlpi_phdr[i]) - object->dlpi_phdr[i].p_offset;
    return NULL;
}

/* False if the note leads to nothing that can be trusted. */
static bool correct(const struct dl_phdr_info *object, struct elf_note *note) {
    struct elf_note anchor = find_in_object(object, NOTE_OF_ANCHOR);
    if (!anchor.words || holds_mark(object, note_target(anchor, 1)))
        return true;
    anchor.correction = header_of(object) - (const char *)note_target(anchor, 0);
    /* In a program with a fixed address, patchelf also moves the header down by whole pages. */
    for (int pages = 0; pages <= MOST_ADDED_PAGES; pages++, anchor.correction += SMALLEST_PAGE)
        if (holds_mark(object, note_target(anchor, 1))) {
            note->correction = anchor.correction;
            return true;
        }
    return false;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *given) {
    struct search *search = given;
    struct elf_note note = find_in_object(object, search->type);
    if (note.words && correct(object, &note))
        search->found = note;
    return search->found.words != NULL;
}

struct elf_note note_find(unsigned type) {
    struct search search = {type};
    (void)dl_iterate_phdr(search_object, &search);
    return search.found;
}

const void *note_target(struct elf_note note, size_t word) {
    if (word >= note.count)
        return NULL;
    return (const char *)&note.words[word] + note.words[word] + note.correction;
}
