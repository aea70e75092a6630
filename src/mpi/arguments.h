/* A call's arguments by position, whether C or Fortran made it. Needs an MPI library whose binary
 * interface is known (library.h). */
#ifndef TMR_MPI_ARGUMENTS_H
#define TMR_MPI_ARGUMENTS_H

#include "mpi/library.h"

#include <string.h>

enum binding {
    BINDING_C,
    BINDING_C_LARGE, /* MPI 4's functions that end in _c, whose counts have 64 bits */
    BINDING_FORTRAN, /* which passes everything by its address */
    BINDING_FORTRAN_2008,
    BINDING_COUNT
};

struct arguments {
    enum binding binding;
    const mpi_word *words;
};

static inline bool is_fortran(struct arguments given) {
    return given.binding >= BINDING_FORTRAN;
}

/* Of the array that the argument points to. */
static inline mpi_word element(struct arguments given, size_t place, size_t index, size_t bytes) {
    const char *array = (const char *)given.words[place]; // NOLINT(performance-no-int-to-ptr)
    uint32_t narrow = 0;
    mpi_word wide = 0;
    if (bytes == sizeof wide)
        memcpy(&wide, array + index * sizeof wide, sizeof wide);
    else
        memcpy(&narrow, array + index * sizeof narrow, sizeof narrow);
    return wide | narrow;
}

static inline int integer(struct arguments given, size_t place) {
    return (int)(is_fortran(given) ? element(given, place, 0, sizeof(int)) : given.words[place]);
}

static inline int64_t count(struct arguments given, size_t place) {
    return given.binding == BINDING_C_LARGE ? (int64_t)given.words[place] : integer(given, place);
}

static inline int64_t count_among(struct arguments given, size_t place, size_t index) {
    return (int)element(given, place, index, sizeof(int));
}

static inline mpi_word handle_among(struct arguments given, size_t place, size_t index,
                                    handle_converter *convert) {
    if (is_fortran(given))
        return convert((int)element(given, place, index, sizeof(int)));
    return element(given, place, index, mpi.handle_bytes);
}

static inline mpi_word handle(struct arguments given, size_t place, handle_converter *convert) {
    if (is_fortran(given))
        return handle_among(given, place, 0, convert);
    return mpi.handle_bytes == sizeof(mpi_word) ? given.words[place] : (uint32_t)given.words[place];
}

/* Whether the first is MPI_IN_PLACE. */
static inline bool is_in_place(struct arguments given) {
    if (!is_fortran(given))
        return given.words[0] == mpi.in_place;
    mpi_word marker = mpi.fortran_in_place_at ? *mpi.fortran_in_place_at : mpi.fortran_in_place;
    return marker && given.words[0] == marker;
}

#endif
