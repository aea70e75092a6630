#include "symbols/loaded_file.h"

#include "support/index.h"
#include "symbols/loader.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>

static bool measure_text(struct memory_reader *reader, uintptr_t text, size_t *length) {
    char byte = 0;
    for (*length = 0; *length < PATH_MAX && memory_read(reader, text + *length, &byte, 1);
         ++*length)
        if (!byte)
            return true;
    return false;
}

static bool read_link_map(struct memory_reader *reader, struct mapping *mapping) {
    uintptr_t record = mapping->link_map;
    return memory_read_word(reader, record + offsetof(struct link_map, l_addr), &mapping->bias) &&
           memory_read_word(reader, record + offsetof(struct link_map, l_name), &mapping->path);
}

static OUT_OF_LINE struct loaded_file *copy_mapping(struct mapping mapping,
                                                    struct memory_reader *reader) {
    size_t length = 0;
    if ((mapping.link_map && !read_link_map(reader, &mapping)) ||
        !measure_text(reader, mapping.path, &length))
        return NULL;
    struct loaded_file *file = code_allocate(sizeof *file + length + 1);
    if (!file || !memory_copy(reader, mapping.path, file->path, length))
        return NULL;
    file->range = mapping.range;
    file->bias = mapping.bias;
    file->unwind_table = mapping.unwind_table;
    return file;
}

/* Another library may take the place of one that was unloaded, to the byte. */
static bool take_fingerprint(uintptr_t header, struct memory_reader *reader, bool is_in_use,
                             uint32_t *fingerprint) {
    if (!is_in_use) {
        reader->window_from = 0; /* its room is borrowed, since a handler's stack may be small */
        if (!memory_copy(reader, header, reader->window, FINGERPRINT_BYTES))
            return false;
    }
    *fingerprint = hash_bytes(is_in_use ? memory_at(header) : reader->window, FINGERPRINT_BYTES);
    return true;
}

static const struct loaded_file *look_up(uintptr_t address, struct memory_reader *reader,
                                         bool is_in_use) {
    struct mapping mapping;
    uint32_t fingerprint = 0;
    if (!loader_find(address, &mapping) ||
        !take_fingerprint(mapping.range.from, reader, is_in_use && mapping.link_map, &fingerprint))
        return NULL;
    uint64_t identity = hash_mix(hash_mix(mapping.range.from) ^ fingerprint);
    const struct code *known = code_find(LANGUAGE_NATIVE, identity);
    if (known)
        return code_as_file(known);
    struct loaded_file *file = copy_mapping(mapping, reader);
    if (!file)
        return NULL;
    file->code = (struct code){LANGUAGE_NATIVE, identity};
    file->fingerprint = fingerprint;
    code_publish(&file->code);
    return file;
}

/* These are in nearly every stack, and are never unloaded: the program, the C library and tmr. */
static const struct loaded_file *lasting[3];

void loaded_files_init(void) {
    static struct memory_reader reader;
    loader_init();
    const uintptr_t inside[COUNT_OF(lasting)] = {
        getauxval(AT_ENTRY), (uintptr_t)gnu_get_libc_version(), (uintptr_t)loaded_files_init};
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        lasting[i] = look_up(inside[i], &reader, false);
}

HOT const struct loaded_file *loaded_file_at(uintptr_t address, struct memory_reader *reader,
                                             bool is_in_use) {
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (lasting[i] && range_holds(lasting[i]->range, address))
            return lasting[i];
    return look_up(address, reader, is_in_use);
}
