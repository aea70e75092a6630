/* A process may hold several copies of libtmr, as when a program links it statically and one of
 * its libraries links the shared one. They read the same settings, so they must agree on files. */
#ifndef TMR_CORE_COPIES_H
#define TMR_CORE_COPIES_H

/* 1 if this is the first copy to ask for the path, 2 for the second, and so on. Asking again gives
 * the same number. 0 if memory runs out. */
unsigned copies_claim_path(const char *path);

#endif
