/* The MPI calls that are wrapped. A row is CALL(name, name in Fortran, how many parameters it has
 * in C, the function of bytes.h that says what it sends, or NULL).
 *
 * A COUNTED row also wraps MPI 4's form for large counts, and adds the places of those.
 *
 * Programs such as mpi4py take a function's presence to mean that their MPI has it. So only what
 * MPI 3 can carry out is wrapped: no new call of MPI 4, and no form with arrays of large counts. */
#ifndef TMR_MPI_CALLS_H
#define TMR_MPI_CALLS_H

#define AT(place) (1U << (place))

// clang-format off
#define POINT_TO_POINT_CALLS(CALL, COUNTED) \
    COUNTED(Send, send, 6, sent_by_message, AT(1)) \
    COUNTED(Bsend, bsend, 6, sent_by_message, AT(1)) \
    COUNTED(Ssend, ssend, 6, sent_by_message, AT(1)) \
    COUNTED(Rsend, rsend, 6, sent_by_message, AT(1)) \
    COUNTED(Isend, isend, 7, sent_by_message, AT(1)) \
    COUNTED(Ibsend, ibsend, 7, sent_by_message, AT(1)) \
    COUNTED(Issend, issend, 7, sent_by_message, AT(1)) \
    COUNTED(Irsend, irsend, 7, sent_by_message, AT(1)) \
    COUNTED(Sendrecv, sendrecv, 12, sent_by_message, AT(1) | AT(6)) \
    COUNTED(Sendrecv_replace, sendrecv_replace, 9, sent_by_message, AT(1)) \
    COUNTED(Recv, recv, 7, NULL, AT(1)) \
    COUNTED(Irecv, irecv, 7, NULL, AT(1)) \
    COUNTED(Mrecv, mrecv, 5, NULL, AT(1)) \
    COUNTED(Imrecv, imrecv, 5, NULL, AT(1)) \
    CALL(Probe, probe, 4, NULL) \
    CALL(Iprobe, iprobe, 5, NULL) \
    CALL(Mprobe, mprobe, 5, NULL) \
    CALL(Improbe, improbe, 6, NULL) \
    CALL(Start, start, 1, sent_by_start) \
    CALL(Startall, startall, 2, sent_by_start_all) \
    CALL(Wait, wait, 2, NULL) \
    CALL(Waitall, waitall, 3, NULL) \
    CALL(Waitany, waitany, 4, NULL) \
    CALL(Waitsome, waitsome, 5, NULL) \
    CALL(Test, test, 3, NULL) \
    CALL(Testall, testall, 4, NULL) \
    CALL(Testany, testany, 5, NULL) \
    CALL(Testsome, testsome, 5, NULL) \
    CALL(Buffer_detach, buffer_detach, 2, NULL)

#define COLLECTIVE_CALLS(CALL, COUNTED) \
    CALL(Barrier, barrier, 1, NULL) \
    COUNTED(Bcast, bcast, 5, sent_by_broadcast, AT(1)) \
    COUNTED(Reduce, reduce, 7, sent_by_reduce, AT(2)) \
    COUNTED(Allreduce, allreduce, 6, sent_by_all_reduce, AT(2)) \
    COUNTED(Scan, scan, 6, sent_by_all_reduce, AT(2)) \
    COUNTED(Exscan, exscan, 6, sent_by_all_reduce, AT(2)) \
    CALL(Reduce_scatter, reduce_scatter, 6, sent_by_reduce_scatter) \
    COUNTED(Reduce_scatter_block, reduce_scatter_block, 6, sent_by_reduce_scatter_block, AT(2)) \
    COUNTED(Gather, gather, 8, sent_by_gather, AT(1) | AT(4)) \
    CALL(Gatherv, gatherv, 9, sent_by_gather_v) \
    COUNTED(Allgather, allgather, 7, sent_by_all_gather, AT(1) | AT(4)) \
    CALL(Allgatherv, allgatherv, 8, sent_by_all_gather_v) \
    COUNTED(Scatter, scatter, 8, sent_by_scatter, AT(1) | AT(4)) \
    CALL(Scatterv, scatterv, 9, sent_by_scatter_v) \
    COUNTED(Alltoall, alltoall, 7, sent_by_all_to_all, AT(1) | AT(4)) \
    CALL(Alltoallv, alltoallv, 9, sent_by_all_to_all_v) \
    CALL(Alltoallw, alltoallw, 9, sent_by_all_to_all_w) \
    COUNTED(Neighbor_allgather, neighbor_allgather, 7, sent_by_all_gather, AT(1) | AT(4)) \
    CALL(Neighbor_allgatherv, neighbor_allgatherv, 8, sent_by_all_gather_v) \
    COUNTED(Neighbor_alltoall, neighbor_alltoall, 7, sent_by_to_neighbours, AT(1) | AT(4)) \
    CALL(Neighbor_alltoallv, neighbor_alltoallv, 9, sent_by_to_neighbours_v) \
    CALL(Neighbor_alltoallw, neighbor_alltoallw, 9, sent_by_to_neighbours_w) \
    CALL(Ibarrier, ibarrier, 2, NULL) \
    COUNTED(Ibcast, ibcast, 6, sent_by_broadcast, AT(1)) \
    COUNTED(Ireduce, ireduce, 8, sent_by_reduce, AT(2)) \
    COUNTED(Iallreduce, iallreduce, 7, sent_by_all_reduce, AT(2)) \
    COUNTED(Iscan, iscan, 7, sent_by_all_reduce, AT(2)) \
    COUNTED(Iexscan, iexscan, 7, sent_by_all_reduce, AT(2)) \
    CALL(Ireduce_scatter, ireduce_scatter, 7, sent_by_reduce_scatter) \
    COUNTED(Ireduce_scatter_block, ireduce_scatter_block, 7, sent_by_reduce_scatter_block, AT(2)) \
    COUNTED(Igather, igather, 9, sent_by_gather, AT(1) | AT(4)) \
    CALL(Igatherv, igatherv, 10, sent_by_gather_v) \
    COUNTED(Iallgather, iallgather, 8, sent_by_all_gather, AT(1) | AT(4)) \
    CALL(Iallgatherv, iallgatherv, 9, sent_by_all_gather_v) \
    COUNTED(Iscatter, iscatter, 9, sent_by_scatter, AT(1) | AT(4)) \
    CALL(Iscatterv, iscatterv, 10, sent_by_scatter_v) \
    COUNTED(Ialltoall, ialltoall, 8, sent_by_all_to_all, AT(1) | AT(4)) \
    CALL(Ialltoallv, ialltoallv, 10, sent_by_all_to_all_v) \
    CALL(Ialltoallw, ialltoallw, 10, sent_by_all_to_all_w) \
    COUNTED(Ineighbor_allgather, ineighbor_allgather, 8, sent_by_all_gather, AT(1) | AT(4)) \
    CALL(Ineighbor_allgatherv, ineighbor_allgatherv, 9, sent_by_all_gather_v) \
    COUNTED(Ineighbor_alltoall, ineighbor_alltoall, 8, sent_by_to_neighbours, AT(1) | AT(4)) \
    CALL(Ineighbor_alltoallv, ineighbor_alltoallv, 10, sent_by_to_neighbours_v) \
    CALL(Ineighbor_alltoallw, ineighbor_alltoallw, 10, sent_by_to_neighbours_w)

#define ONE_SIDED_CALLS(CALL, COUNTED) \
    COUNTED(Put, put, 8, sent_by_message, AT(1) | AT(5)) \
    COUNTED(Rput, rput, 9, sent_by_message, AT(1) | AT(5)) \
    COUNTED(Get, get, 8, NULL, AT(1) | AT(5)) \
    COUNTED(Rget, rget, 9, NULL, AT(1) | AT(5)) \
    COUNTED(Accumulate, accumulate, 9, sent_by_message, AT(1) | AT(5)) \
    COUNTED(Raccumulate, raccumulate, 10, sent_by_message, AT(1) | AT(5)) \
    COUNTED(Get_accumulate, get_accumulate, 12, sent_by_get_accumulate, AT(1) | AT(4) | AT(8)) \
    COUNTED(Rget_accumulate, rget_accumulate, 13, sent_by_get_accumulate, AT(1) | AT(4) | AT(8)) \
    CALL(Fetch_and_op, fetch_and_op, 7, sent_by_fetch_and_op) \
    CALL(Compare_and_swap, compare_and_swap, 7, sent_by_compare_and_swap) \
    COUNTED(Win_create, win_create, 6, NULL, AT(2)) \
    CALL(Win_create_dynamic, win_create_dynamic, 3, NULL) \
    COUNTED(Win_allocate, win_allocate, 6, NULL, AT(1)) \
    COUNTED(Win_allocate_shared, win_allocate_shared, 6, NULL, AT(1)) \
    CALL(Win_free, win_free, 1, NULL) \
    CALL(Win_fence, win_fence, 2, NULL) \
    CALL(Win_start, win_start, 3, NULL) \
    CALL(Win_complete, win_complete, 1, NULL) \
    CALL(Win_post, win_post, 3, NULL) \
    CALL(Win_wait, win_wait, 1, NULL) \
    CALL(Win_test, win_test, 2, NULL) \
    CALL(Win_lock, win_lock, 4, NULL) \
    CALL(Win_unlock, win_unlock, 2, NULL) \
    CALL(Win_lock_all, win_lock_all, 2, NULL) \
    CALL(Win_unlock_all, win_unlock_all, 1, NULL) \
    CALL(Win_flush, win_flush, 2, NULL) \
    CALL(Win_flush_all, win_flush_all, 1, NULL) \
    CALL(Win_flush_local, win_flush_local, 2, NULL) \
    CALL(Win_flush_local_all, win_flush_local_all, 1, NULL) \
    CALL(Win_sync, win_sync, 1, NULL)

#define FILE_CALLS(CALL, COUNTED) \
    CALL(File_open, file_open, 5, NULL) \
    CALL(File_close, file_close, 1, NULL) \
    CALL(File_delete, file_delete, 2, NULL) \
    CALL(File_set_size, file_set_size, 2, NULL) \
    CALL(File_preallocate, file_preallocate, 2, NULL) \
    CALL(File_set_view, file_set_view, 6, NULL) \
    CALL(File_sync, file_sync, 1, NULL) \
    COUNTED(File_read, file_read, 5, NULL, AT(2)) \
    COUNTED(File_read_all, file_read_all, 5, NULL, AT(2)) \
    COUNTED(File_read_shared, file_read_shared, 5, NULL, AT(2)) \
    COUNTED(File_read_ordered, file_read_ordered, 5, NULL, AT(2)) \
    COUNTED(File_read_all_begin, file_read_all_begin, 4, NULL, AT(2)) \
    COUNTED(File_read_ordered_begin, file_read_ordered_begin, 4, NULL, AT(2)) \
    COUNTED(File_read_at, file_read_at, 6, NULL, AT(3)) \
    COUNTED(File_read_at_all, file_read_at_all, 6, NULL, AT(3)) \
    COUNTED(File_read_at_all_begin, file_read_at_all_begin, 5, NULL, AT(3)) \
    CALL(File_read_all_end, file_read_all_end, 3, NULL) \
    CALL(File_read_ordered_end, file_read_ordered_end, 3, NULL) \
    CALL(File_read_at_all_end, file_read_at_all_end, 3, NULL) \
    COUNTED(File_iread, file_iread, 5, NULL, AT(2)) \
    COUNTED(File_iread_all, file_iread_all, 5, NULL, AT(2)) \
    COUNTED(File_iread_shared, file_iread_shared, 5, NULL, AT(2)) \
    COUNTED(File_iread_at, file_iread_at, 6, NULL, AT(3)) \
    COUNTED(File_iread_at_all, file_iread_at_all, 6, NULL, AT(3)) \
    COUNTED(File_write, file_write, 5, sent_by_write, AT(2)) \
    COUNTED(File_write_all, file_write_all, 5, sent_by_write, AT(2)) \
    COUNTED(File_write_shared, file_write_shared, 5, sent_by_write, AT(2)) \
    COUNTED(File_write_ordered, file_write_ordered, 5, sent_by_write, AT(2)) \
    COUNTED(File_write_all_begin, file_write_all_begin, 4, sent_by_write, AT(2)) \
    COUNTED(File_write_ordered_begin, file_write_ordered_begin, 4, sent_by_write, AT(2)) \
    COUNTED(File_write_at, file_write_at, 6, sent_by_write_at, AT(3)) \
    COUNTED(File_write_at_all, file_write_at_all, 6, sent_by_write_at, AT(3)) \
    COUNTED(File_write_at_all_begin, file_write_at_all_begin, 5, sent_by_write_at, AT(3)) \
    CALL(File_write_all_end, file_write_all_end, 3, NULL) \
    CALL(File_write_ordered_end, file_write_ordered_end, 3, NULL) \
    CALL(File_write_at_all_end, file_write_at_all_end, 3, NULL) \
    COUNTED(File_iwrite, file_iwrite, 5, sent_by_write, AT(2)) \
    COUNTED(File_iwrite_all, file_iwrite_all, 5, sent_by_write, AT(2)) \
    COUNTED(File_iwrite_shared, file_iwrite_shared, 5, sent_by_write, AT(2)) \
    COUNTED(File_iwrite_at, file_iwrite_at, 6, sent_by_write_at, AT(3)) \
    COUNTED(File_iwrite_at_all, file_iwrite_at_all, 6, sent_by_write_at, AT(3))

#define SET_UP_CALLS(CALL, COUNTED) \
    CALL(Init, init, 2, NULL) \
    CALL(Init_thread, init_thread, 4, NULL) \
    CALL(Comm_dup, comm_dup, 2, NULL) \
    CALL(Comm_dup_with_info, comm_dup_with_info, 3, NULL) \
    CALL(Comm_create, comm_create, 3, NULL) \
    CALL(Comm_create_group, comm_create_group, 4, NULL) \
    CALL(Comm_split, comm_split, 4, NULL) \
    CALL(Comm_split_type, comm_split_type, 5, NULL) \
    CALL(Comm_spawn, comm_spawn, 8, NULL) \
    CALL(Comm_accept, comm_accept, 5, NULL) \
    CALL(Comm_connect, comm_connect, 5, NULL) \
    CALL(Comm_disconnect, comm_disconnect, 1, NULL) \
    CALL(Intercomm_create, intercomm_create, 6, NULL) \
    CALL(Intercomm_merge, intercomm_merge, 3, NULL) \
    CALL(Cart_create, cart_create, 6, NULL) \
    CALL(Cart_sub, cart_sub, 3, NULL) \
    CALL(Graph_create, graph_create, 6, NULL) \
    CALL(Dist_graph_create, dist_graph_create, 9, NULL) \
    CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, NULL)

#define TIMED_CALLS(CALL, COUNTED) \
    POINT_TO_POINT_CALLS(CALL, COUNTED) COLLECTIVE_CALLS(CALL, COUNTED) \
    ONE_SIDED_CALLS(CALL, COUNTED) FILE_CALLS(CALL, COUNTED) SET_UP_CALLS(CALL, COUNTED)

/* These get no node. Their function, of requests.h, notes what each MPI_Start will send. */
#define REQUEST_CALLS(COUNTED) \
    COUNTED(Send_init, send_init, 7, request_will_send, AT(1)) \
    COUNTED(Bsend_init, bsend_init, 7, request_will_send, AT(1)) \
    COUNTED(Ssend_init, ssend_init, 7, request_will_send, AT(1)) \
    COUNTED(Rsend_init, rsend_init, 7, request_will_send, AT(1)) \
    COUNTED(Recv_init, recv_init, 7, request_will_receive, AT(1))
// clang-format on

#endif
