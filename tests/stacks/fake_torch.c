/* As much of libtorch_cpu 2.11 as tmr looks at, over the fake GPU. Each operator launches one
 * kernel forward, and one backward on a thread of the engine's. */
#include "fake_cuda/fake.h"
#include "work.h"

#include <sys/prctl.h>

struct node {
    void *unused[3];
    uint64_t number;
};

struct control_block {
    void *unused;
    int owners;
};

struct shared_pointer {
    struct node *node;
    struct control_block *control_block;
    void *returned_in_memory;
};

uint64_t next_number(void) __asm__("_ZN2at15sequence_number4peekEv");
struct shared_pointer running_node(void) __asm__("_ZN5torch8autograd16get_current_nodeEv");
void run_operator(void);
void run_backward(void);
void set_hook(void (*function)(void));

static void (*hook)(void);
static uint64_t numbers_given, numbers_run;
static _Thread_local struct shared_pointer running;

uint64_t next_number(void) {
    return numbers_given;
}

struct shared_pointer running_node(void) {
    if (running.node)
        running.control_block->owners++;
    return running;
}

void run_operator(void) {
    fake.clock_runs = true;
    numbers_given++;
    fake_launch("forward kernel", 1000);
}

void set_hook(void (*function)(void)) {
    hook = function;
}

APART void accumulate_gradients(void) {
    burn(100);
}

static void *run_engine(void *unused) {
    CHECK(prctl(PR_SET_NAME, "pt_autograd_0") == 0);
    for (uint64_t number = numbers_given; number-- > numbers_run;) {
        running = (struct shared_pointer){&(struct node){.number = number},
                                          &(struct control_block){.owners = 1}};
        fake_launch("backward kernel", 2000);
        CHECK(running.control_block->owners == 1);
    }
    numbers_run = numbers_given;
    running = (struct shared_pointer){0};
    fake_launch("last kernel", 500);
    accumulate_gradients();
    if (hook)
        hook();
    return unused;
}

void run_backward(void) {
    pthread_t engine;
    CHECK(pthread_create(&engine, NULL, run_engine, NULL) == 0);
    CHECK(pthread_join(engine, NULL) == 0);
}
