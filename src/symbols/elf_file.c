#include "symbols/elf_file.h"

#include "support/buffer.h"
#include "support/descriptor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size) {
    bool fits = whole.start && offset <= whole.size && size <= whole.size - offset;
    return fits ? (struct bytes){whole.start + offset, size} : (struct bytes){0};
}

struct bytes elf_file_content(const struct elf_file *file, const Elf64_Shdr *section) {
    if (!section || section->sh_type == SHT_NOBITS)
        return (struct bytes){0};
    return part_of(file->content, section->sh_offset, section->sh_size);
}

struct bytes elf_file_texts(const struct elf_file *file, size_t number) {
    struct bytes texts =
        elf_file_content(file, number < file->section_count ? &file->sections[number] : NULL);
    return texts.size > 0 && texts.start[texts.size - 1] == '\0' ? texts : (struct bytes){0};
}

static bool find_sections(struct elf_file *file) {
    const Elf64_Ehdr *header = (const void *)part_of(file->content, 0, sizeof *header).start;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shoff % _Alignof(Elf64_Shdr) != 0)
        return false;
    struct bytes table =
        part_of(file->content, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    file->sections = (const void *)table.start;
    file->section_count = table.size / sizeof(Elf64_Shdr);
    file->section_names = elf_file_texts(file, header->e_shstrndx);
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path) {
    *file = (struct elf_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    if (fstat(descriptor, &file->status) == 0 && S_ISREG(file->status.st_mode)) {
        size_t size = (size_t)file->status.st_size;
        void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start != MAP_FAILED)
            file->content = (struct bytes){start, size};
    }
    (void)close(descriptor);
    file->path = realpath(path, NULL);
    if (!file->path)
        file->path = strdup(path);
    if (!file->path || !find_sections(file))
        elf_file_close(file);
    return file->path != NULL;
}

void elf_file_close(struct elf_file *file) {
    if (file->content.start)
        (void)munmap((void *)file->content.start, file->content.size);
    free(file->path);
    *file = (struct elf_file){0};
}

/* A file that was deleted or replaced stays as it was for those who have it mapped. */
bool elf_file_is_intact(const struct elf_file *file) {
    struct stat now;
    if (!file->path || stat(file->path, &now) != 0 ||
        identity_of_file(&now) != identity_of_file(&file->status))
        return true;
    return now.st_size == file->status.st_size &&
           memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) == 0;
}

const Elf64_Shdr *elf_file_section(const struct elf_file *file, const char *name) {
    for (size_t i = 0; i < file->section_count; i++) {
        size_t at = file->sections[i].sh_name;
        if (at < file->section_names.size && strcmp(file->section_names.start + at, name) == 0)
            return &file->sections[i];
    }
    return NULL;
}

/* ---- Debug information in another file ---- */

static struct bytes build_id(const struct elf_file *file) {
    struct bytes note = elf_file_content(file, elf_file_section(file, ".note.gnu.build-id"));
    size_t header = sizeof(Elf64_Nhdr) + sizeof ELF_NOTE_GNU;
    return part_of(note, header, note.size - header);
}

/* Empties the path. */
static bool try_companion(const struct elf_file *file, struct elf_file *companion,
                          struct buffer *path) {
    bool is_open = !path->failed && elf_file_open(companion, buffer_text(path));
    buffer_release(path);
    if (!is_open)
        return false;
    struct bytes wanted = build_id(file);
    struct bytes found = build_id(companion);
    if (found.size != wanted.size ||
        (wanted.size > 0 && memcmp(found.start, wanted.start, wanted.size) != 0))
        elf_file_close(companion);
    return companion->path != NULL;
}

static bool open_by_build_id(const struct elf_file *file, struct elf_file *companion) {
    struct bytes id = build_id(file);
    struct buffer path = {0};
    buffer_add(&path, DEBUG_FOLDER "/.build-id/");
    for (size_t i = 0; i < id.size; i++)
        buffer_format(&path, "%s%02x", i == 1 ? "/" : "", (unsigned char)id.start[i]);
    buffer_add(&path, ".debug");
    return try_companion(file, companion, &path);
}

static bool open_by_link(const struct elf_file *file, struct elf_file *companion) {
    static const struct {
        const char *above, *below;
    } places[] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    struct bytes link = elf_file_content(file, elf_file_section(file, ".gnu_debuglink"));
    const char *slash = link.size > 0 ? strrchr(file->path, '/') : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(places); i++) {
        struct buffer path = {0};
        buffer_format(&path, "%s%.*s%s/%.*s", places[i].above, (int)(slash - file->path),
                      file->path, places[i].below, (int)strnlen(link.start, link.size), link.start);
        if (try_companion(file, companion, &path))
            return true;
    }
    return false;
}

bool elf_file_open_companion(const struct elf_file *file, struct elf_file *companion) {
    return open_by_build_id(file, companion) || open_by_link(file, companion);
}
