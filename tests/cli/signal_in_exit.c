/* Preloaded, sends SIGTERM just as tmr starts the thread that writes the profile for _exit(). */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
    int (*real)(pthread_attr_t *, int) = NULL;
    void *address = dlsym(RTLD_NEXT, "pthread_attr_setdetachstate");
    memcpy(&real, &address, sizeof real);
    (void)raise(SIGTERM);
    return real(attributes, state);
}
