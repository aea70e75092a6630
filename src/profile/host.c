#include "profile/host.h"

#include "private/topology.h"
#include "profile/timestamp.h"
#include "support/clock.h"
#include "support/descriptor.h"
#include "support/locks.h"
#include "support/utf8.h"

#include <fcntl.h>
#include <hwloc/glibc-sched.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <tmr/tmr.h>
#include <unistd.h>

json_t *json_object_within(json_t *parent, const char *key) {
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

json_t *json_from_text(const char *text) {
    if (utf8_is_valid(text))
        return json_string_nocheck(text);
    struct buffer repaired = {0};
    utf8_add_repaired(&repaired, text);
    json_t *string = repaired.failed ? NULL : json_string_nocheck(buffer_text(&repaired));
    buffer_release(&repaired);
    return string;
}

static void read_file(const char *path, struct buffer *contents) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char chunk[1024];
    for (ssize_t length; (length = read(file, chunk, sizeof chunk)) > 0;)
        buffer_add_bytes(contents, chunk, (size_t)length);
    (void)close(file);
}

/* ---- The machine ---- */

json_t *host_describe_hardware(void) {
    static const struct {
        const char *key;
        hwloc_obj_type_t type;
    } counted[] = {{"packages", HWLOC_OBJ_PACKAGE},
                   {"numa_nodes", HWLOC_OBJ_NUMANODE},
                   {"cores", HWLOC_OBJ_CORE},
                   {"cpus", HWLOC_OBJ_PU}},
      caches[] = {{"l1d_bytes", HWLOC_OBJ_L1CACHE},
                  {"l2_bytes", HWLOC_OBJ_L2CACHE},
                  {"l3_bytes", HWLOC_OBJ_L3CACHE}};
    json_t *hardware = json_object();
    hwloc_topology_t topology = machine_topology();
    if (!hardware || !topology)
        return hardware;

    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (model)
        json_object_set_new(hardware, "cpu_model", json_from_text(model));
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        int count = hwloc_get_nbobjs_by_type(topology, counted[i].type);
        if (count > 0)
            json_object_set_new(hardware, counted[i].key, json_integer(count));
    }
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(topology, caches[i].type, 0);
        if (cache)
            json_object_set_new(hardware, caches[i].key,
                                json_integer((json_int_t)cache->attr->cache.size));
    }
    json_int_t memory = (json_int_t)hwloc_get_root_obj(topology)->total_memory;
    if (memory > 0)
        json_object_set_new(hardware, "memory_bytes", json_integer(memory));
    return hardware;
}

static void set_list(json_t *object, const char *key, hwloc_const_bitmap_t bitmap) {
    int length = hwloc_bitmap_list_snprintf(NULL, 0, bitmap);
    char *list = length > 0 ? malloc((size_t)length + 1) : NULL;
    if (list && hwloc_bitmap_list_snprintf(list, (size_t)length + 1, bitmap) > 0)
        json_object_set_new(object, key, json_string(list));
    free(list);
}

/* The CPUs are given either as a set or as a list such as "0-3,8". */
static void set_locality(json_t *object, const cpu_set_t *set, const char *list) {
    static hwloc_bitmap_t cpus; /* both are kept, so that hwloc need not allocate on each thread */
    static hwloc_bitmap_t nodes;
    hwloc_topology_t topology = machine_topology();
    HOLD(LOCK_HOST);
    cpus = cpus ? cpus : hwloc_bitmap_alloc();
    nodes = nodes ? nodes : hwloc_bitmap_alloc();
    if (!topology || !cpus || !nodes)
        return;
    int failed = set ? hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, set, sizeof *set)
                     : hwloc_bitmap_list_sscanf(cpus, list);
    if (!failed && hwloc_cpuset_to_nodeset(topology, cpus, nodes) == 0) {
        set_list(object, "cpus", cpus);
        set_list(object, "numa_nodes", nodes);
    }
}

/* The one device is asked, so that the others need no probing. */
json_t *host_describe_gpu(uint32_t index, const char *name, const char *pci_bus_id) {
    json_t *gpu = json_pack("{sIsoso}", "index", (json_int_t)index, "name", json_from_text(name),
                            "pci_bus_id", json_from_text(pci_bus_id));
    char path[128];
    struct buffer cpus = {0};
    (void)snprintf(path, sizeof path, "/sys/bus/pci/devices/%.32s/local_cpulist", pci_bus_id);
    read_file(path, &cpus);
    buffer_truncate(&cpus, strcspn(buffer_text(&cpus), "\n"));
    set_locality(gpu, NULL, buffer_text(&cpus));
    buffer_release(&cpus);
    return gpu;
}

/* ---- Threads ---- */

void host_identify_thread(struct thread_identity *identity) {
    char path[64];
    struct buffer name = {0};
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/comm", identity->id);
    read_file(path, &name);
    if (name.length > 0) {
        buffer_truncate(&name, name.length - 1); /* its newline */
        (void)snprintf(identity->name, sizeof identity->name, "%s", buffer_text(&name));
    }
    buffer_release(&name);
    (void)sched_getaffinity(identity->id, sizeof identity->cpus, &identity->cpus);
}

json_t *host_describe_thread(const struct thread_identity *identity) {
    json_t *thread =
        json_pack("{siso}", "id", identity->id, "name", json_from_text(identity->name));
    set_locality(thread, &identity->cpus, NULL);
    return thread;
}

/* ---- The process ---- */

/* Launchers nest and their variables are inherited, so the outermost come last. torchrun's names
 * are so plain that images and job scripts also set them, to a job of one rank, outside any
 * launcher. They come first only for a larger job. */
static const struct launcher {
    const char *rank, *size;
    long least_size; /* 0 if the size need not be given */
} launchers[] = {{"RANK", "WORLD_SIZE", 2},
                 {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PALS_RANKID"},
                 {"PMI_RANK", "PMI_SIZE"},
                 {"PMI_ID"},
                 {"PMIX_RANK"},
                 {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                 {"RANK", "WORLD_SIZE", 1}};

/* -1 if it holds none. */
static long number_in(const char *variable) {
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text && *text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < INT_MAX && !*end ? number : -1;
}

static const struct launcher *find_launcher(void) {
    for (const struct launcher *each = launchers; each < launchers + COUNT_OF(launchers); each++)
        if (number_in(each->rank) >= 0 &&
            (!each->least_size || number_in(each->size) >= each->least_size))
            return each;
    return NULL;
}

long host_rank(void) {
    const struct launcher *launcher = find_launcher();
    return launcher ? number_in(launcher->rank) : -1;
}

bool host_is_one_of_many_ranks(void) {
    const struct launcher *launcher = find_launcher();
    return launcher && (!launcher->size || number_in(launcher->size) > 1 || host_rank() > 0);
}

static bool runs_same_program(pid_t other) {
    char path[64];
    struct stat own;
    struct stat others;
    (void)snprintf(path, sizeof path, "/proc/%d/exe", other);
    return stat("/proc/self/exe", &own) == 0 && stat(path, &others) == 0 &&
           identity_of_file(&own) == identity_of_file(&others);
}

static bool was_started_with(pid_t other, const char *variable) {
    char path[64];
    struct buffer environment = {0};
    struct buffer wanted = {0};
    (void)snprintf(path, sizeof path, "/proc/%d/environ", other);
    read_file(path, &environment);
    buffer_format(&wanted, "%s=%s", variable, getenv(variable));
    bool found = false;
    for (size_t at = 0; !found && at < environment.length; at += strlen(environment.bytes + at) + 1)
        found = strcmp(environment.bytes + at, buffer_text(&wanted)) == 0;
    buffer_release(&environment);
    buffer_release(&wanted);
    return found;
}

/* The rank that a fork's parent had; -1 for none, and without a fork. */
static long rank_at_fork = -1;

void host_after_fork(void) {
    rank_at_fork = host_rank();
}

/* A child that has its parent's rank, whether it was forked or is the same program started anew. A
 * script that starts the rank is another program. */
static bool is_worker_of_rank(void) {
    const struct launcher *launcher = find_launcher();
    return launcher &&
           (rank_at_fork == host_rank() ||
            (runs_same_program(getppid()) && was_started_with(getppid(), launcher->rank)));
}

static json_t *command_line(void) {
    struct buffer arguments = {0};
    read_file("/proc/self/cmdline", &arguments);
    json_t *command = json_array();
    for (size_t at = 0; at < arguments.length; at += strlen(arguments.bytes + at) + 1)
        json_array_append_new(command, json_from_text(arguments.bytes + at));
    buffer_release(&arguments);
    return command;
}

json_t *host_describe_process(bool complete, uint64_t began) {
    struct utsname system = {0};
    (void)uname(&system);
    uint64_t now = clock_read(CLOCK_REALTIME);
    struct timestamp beginning = timestamp_of(began);
    struct timestamp end = timestamp_of(now > began ? now : began); /* a clock can be set back */
    json_t *process =
        json_pack("{sosisosbssssss}", "command", command_line(), "pid", getpid(), "host",
                  json_from_text(system.nodename), "complete", complete, "tmr_version", TMR_VERSION,
                  "began", beginning.text, "ended", end.text);
    if (host_rank() >= 0)
        json_object_set_new(process, "rank", json_integer(host_rank()));
    if (is_worker_of_rank())
        json_object_set_new(process, "worker", json_true());
    return process;
}
