#include "mpi/library.h"

#include "support/loaded_code.h"
#include "support/notes.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <tmr/component.h>

struct mpi_library mpi;

/* An MPI that came with a plugin, as mpi4py's does, can be seen only from there. */
static _Atomic(void *) plugin;

static void *scope(void) {
    return plugin ? plugin : RTLD_DEFAULT;
}

static mpi_word address_of(const char *name) {
    void *global = dlsym(RTLD_DEFAULT, name); /* the program's own copy of a variable comes first */
    return (mpi_word)(global ? global : dlsym(scope(), name));
}

static mpi_word same_handle(int handle) {
    return (unsigned)handle;
}

/* ---- The two families ---- */

static bool take_open_mpi(void) {
    mpi = (struct mpi_library){.handle_bytes = sizeof(void *),
                               .world = address_of("ompi_mpi_comm_world"),
                               .byte = address_of("ompi_mpi_byte"),
                               .no_operation = address_of("ompi_mpi_op_no_op"),
                               .in_place = 1,
                               .ignored_status = 0,
                               .no_process = -2,
                               .root_of_group = -4,
                               .cartesian = 1,
                               .graph = 2,
                               .fortran_in_place = address_of("mpi_fortran_in_place_")};
    return mpi.world && find_function(scope(), "PMPI_Comm_f2c", &mpi.communicator) &&
           find_function(scope(), "PMPI_Type_f2c", &mpi.datatype) &&
           find_function(scope(), "PMPI_Op_f2c", &mpi.operation) &&
           find_function(scope(), "PMPI_Request_f2c", &mpi.request);
}

/* Intel MPI, Cray MPICH and MVAPICH share its binary interface. */
static bool take_mpich(void) {
    mpi = (struct mpi_library){.handle_bytes = sizeof(int),
                               .world = 0x44000000,
                               .byte = 0x4c00010d,
                               .no_operation = 0x5800000e,
                               .in_place = (mpi_word)-1,
                               .ignored_status = 1,
                               .no_process = -1,
                               .root_of_group = -3,
                               .cartesian = 2,
                               .graph = 1,
                               .fortran_in_place_at = dlsym(scope(), "MPIR_F_MPI_IN_PLACE"),
                               .communicator = same_handle,
                               .datatype = same_handle,
                               .operation = same_handle,
                               .request = same_handle};
    return address_of("MPIR_Dup_fn") != 0;
}

/* Both families can also be built for MPI 5's own interface, which has other constants. */
static bool has_standard_interface(void) {
    int (*get_version)(int *major, int *minor) = NULL;
    int major = 0;
    int minor = 0;
    return find_function(scope(), "PMPI_Abi_get_version", &get_version) &&
           get_version(&major, &minor) == 0 && major > 0;
}

static bool find_queries(void) {
    void *library = scope();
    return find_function(library, "PMPI_Type_size_x", &mpi.type_size) &&
           find_function(library, "PMPI_Comm_rank", &mpi.rank) &&
           find_function(library, "PMPI_Comm_size", &mpi.size) &&
           find_function(library, "PMPI_Comm_remote_size", &mpi.remote_size) &&
           find_function(library, "PMPI_Comm_test_inter", &mpi.is_between_groups) &&
           find_function(library, "PMPI_Topo_test", &mpi.topology) &&
           find_function(library, "PMPI_Cartdim_get", &mpi.dimensions) &&
           find_function(library, "PMPI_Graph_neighbors_count", &mpi.graph_neighbours) &&
           find_function(library, "PMPI_Dist_graph_neighbors_count", &mpi.distributed_neighbours) &&
           find_function(library, "PMPI_Comm_dup", &mpi.duplicate) &&
           find_function(library, "PMPI_Comm_free", &mpi.free) &&
           find_function(library, "PMPI_Send", &mpi.send) &&
           find_function(library, "PMPI_Recv", &mpi.receive);
}

/* The first copy has the program's regions, and the calls go to the one that exports its symbols.
 */
static void warn_of_static_copy(void) {
    Dl_info first;
    Dl_info exported;
    if (dladdr(note_find(NOTE_OF_RUN_HOOKS).words, &first) &&
        dladdr(dlsym(RTLD_DEFAULT, "tmr_here"), &exported) && first.dli_fbase != exported.dli_fbase)
        tmr_diagnose(TMR_WARNING, "mpi_with_static_tmr",
                     "the program has a static copy of tmr, so MPI's calls are in a profile apart "
                     "from its regions; link the shared libtmr to get one tree");
}

static void identify(void) {
    warn_of_static_copy();
    bool is_known =
        !has_standard_interface() && (take_open_mpi() || take_mpich()) && find_queries();
    mpi.is_known = is_known;
    if (!is_known)
        tmr_diagnose(TMR_WARNING, "unknown_mpi",
                     "this MPI has neither Open MPI's binary interface nor MPICH's, so its calls "
                     "have no mpi_bytes, and each rank writes its own file; join those with "
                     "tmr merge");
}

void *mpi_find_next(const char *name, const void *caller) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *function = dlsym(RTLD_NEXT, name);
    Dl_info object;
    if (!function && dladdr(caller, &object)) {
        void *handle = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        if (handle && (function = dlsym(handle, name)))
            plugin = handle;
    }
    if (!function && plugin) /* the caller has jumped here, and left no trace */
        function = dlsym(plugin, name);
    if (function)
        (void)pthread_once(&once, identify);
    (void)dlerror(); /* or the program would find our errors */
    return function;
}
