/* The memory that the program has allocated through a GPU's driver and not yet freed. A back end
 * makes the entries, and the ledger tells the listeners of each change. Thread-safe. */
#ifndef TMR_GPU_LEDGER_H
#define TMR_GPU_LEDGER_H

#include "gpu/calls.h"

/* The program holds memory by its address, or by a handle that it can map at any number of
 * addresses. The memory is in use until the last of these has been given up. */
enum key_kind {
    KEY_ADDRESS,
    KEY_HANDLE
};

struct allocation {
    enum key_kind key_kind;
    uint64_t key;
    uint64_t bytes;
    unsigned place;       /* may be PLACE_UNKNOWN */
    const void *context;  /* whose end frees it; NULL if none does */
    uint64_t nanoseconds; /* that the call took */
};

void ledger_allocate(const struct allocation *allocation);

/* For an allocation whose size, place or lifetime cannot be known. */
void ledger_note_uncounted(void);

void ledger_map(uint64_t handle, uint64_t address, uint64_t bytes);

/* The program has got one more reference to the memory that is mapped at the address. */
void ledger_retain(uint64_t handle, uint64_t address);

/* Before a freeing call has returned, another thread may be given the same address or handle. So
 * take a mark before the call: ledger_give_up() spares the entries that were made after it. */
uint64_t ledger_mark(void);

/* Gives up all that is held by the `count` keys from `first` on. Unknown keys are ignored. */
void ledger_give_up(enum key_kind kind, uint64_t first, uint64_t count, uint64_t mark);

void ledger_end_context(const void *context);

/* Visits the addresses of the context's own memory, and of that on its device which outlasts it.
 * The visitor must not use the ledger. */
typedef void ledger_visitor(void *subject, uint64_t address, uint64_t bytes);
void ledger_visit(const void *context, unsigned device, ledger_visitor *visit, void *subject);

/* Some memory has been offered to other processes. */
void ledger_note_export(void);
bool ledger_has_exports(void);

/* The most bytes that have been in use in a place. It takes no lock. */
uint64_t ledger_peak(unsigned place);

/* Each peak starts again from what is in use. */
void ledger_restart_peaks(void);

#endif
