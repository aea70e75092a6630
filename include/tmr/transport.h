/* What <tmr/mpi.h> is made of. Not for direct use. */
#ifndef TMR_TRANSPORT_H
#define TMR_TRANSPORT_H

#include <tmr/tmr.h>

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The functions give 0 on success. */
typedef struct tmr_transport_ {
    size_t size;
    void *context;
    int rank, ranks, world_rank;
    int (*send)(void *context, int rank, const void *bytes, int count);
    int (*receive)(void *context, int rank, void *bytes, int count);
} tmr_transport_;

/* Collective. With a NULL path, it also finalizes tmr, and writes where the settings say. */
TMR_API tmr_status tmr_reduce_(const tmr_transport_ *transport, const char *path)
    TMR_IF_DISABLED(TMR_OK);

#ifdef __cplusplus
}
#endif
#endif
