/* As many numbered NVTX ranges as the argument says. Prints by how many KiB memory has grown. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long peak_memory(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : 0;
}

int main(int argc, char **argv) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("app");
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    long before = peak_memory();
    for (long i = 0; i < steps; i++) {
        char label[64];
        (void)snprintf(label, sizeof label, "step %ld", i);
        nvtxEventAttributes_t registered = {.version = NVTX_VERSION,
                                            .size = sizeof registered,
                                            .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
        registered.message.registered = nvtxDomainRegisterStringA(domain, label);
        nvtxRangePushA(label);
        nvtxDomainRangePushEx(domain, &registered);
        nvtxDomainRangePop(domain);
        nvtxRangePop();
    }
    printf("%ld\n", peak_memory() - before);
    return 0;
}
