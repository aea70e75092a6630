#include "symbols/spelling.h"

#include "support/utf8.h"
#include "symbols/demangle.h"

#include <stdlib.h>

#define OPENMP_BODY "._omp_fn."
#define FORTRAN_MODULE "_MOD_"

/* gfortran writes module::name as __module_MOD_name. */
static void spell_plain(struct buffer *name, const char *symbol) {
    const char *joint = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, FORTRAN_MODULE) : NULL;
    if (joint)
        buffer_format(name, "%.*s::", (int)(joint - symbol - 2), symbol + 2);
    buffer_add(name, joint ? joint + strlen(FORTRAN_MODULE) : symbol);
}

/* The parts and copies that compilers and linkers make of a function all count as the function. */
static size_t stem_length(const char *symbol) {
    static const char *const suffixes[] = {".cold",       ".constprop.", ".isra.",
                                           ".part.",      ".llvm.",      ".lto_priv",
                                           ".localalias", "@",           OPENMP_BODY};
    size_t length = strlen(symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *suffix = strstr(symbol, suffixes[i]);
        if (suffix && suffix > symbol && suffix < symbol + length)
            length = (size_t)(suffix - symbol);
    }
    return length;
}

void spell_symbol(struct buffer *name, const char *symbol) {
    char *stem = strndup(symbol, stem_length(symbol));
    char *readable = stem ? demangle(stem) : NULL;
    if (readable)
        buffer_add(name, readable);
    else
        spell_plain(name, stem ? stem : symbol);
    const char *body = strstr(symbol, OPENMP_BODY);
    if (body) {
        body += strlen(OPENMP_BODY);
        buffer_format(name, " [OpenMP %.*s]", (int)strcspn(body, "."), body);
    }
    free(readable);
    free(stem);
}

void spell_python_text(struct buffer *text, struct python_text given) {
    for (size_t i = 0; i < given.length; i++) {
        uint32_t code_point = 0;
        memcpy(&code_point, given.bytes + i * given.width, given.width);
        utf8_encode(text, code_point);
    }
}
