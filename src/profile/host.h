/* Describes the process, the machine and the threads. Each gives NULL if memory runs out. */
#ifndef TMR_PROFILE_HOST_H
#define TMR_PROFILE_HOST_H

#include <jansson.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* What must be learnt about a thread while it lives. */
struct thread_identity {
    pid_t id;
    char name[16];
    cpu_set_t cpus;
};

/* Reads the name and binding of the thread with this identity's id; keeps what it cannot read. */
void host_identify_thread(struct thread_identity *identity);

json_t *host_describe_thread(const struct thread_identity *identity);

/* `began` is in nanoseconds of CLOCK_REALTIME. The run is said to end now. */
json_t *host_describe_process(bool complete, uint64_t began);

json_t *host_describe_hardware(void);
json_t *host_describe_gpu(uint32_t index, const char *name, const char *pci_bus_id);

/* The rank that a parallel launcher gave this process; -1 if there is none. */
long host_rank(void);
bool host_is_one_of_many_ranks(void);
void host_after_fork(void);

/* The member of this name, which is made an empty object if it is missing. */
json_t *json_object_within(json_t *parent, const char *key);

/* Any bytes as a JSON string. */
json_t *json_from_text(const char *text);

#endif
