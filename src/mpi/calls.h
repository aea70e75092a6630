/* The MPI calls that are wrapped. A row is CALL(name, name in Fortran, how many parameters it has
 * in C, the function of bytes.h that says what it sends, or NULL). */
#ifndef TMR_MPI_CALLS_H
#define TMR_MPI_CALLS_H

// clang-format off
#define POINT_TO_POINT_CALLS(CALL) \
    CALL(Send, send, 6, sent_by_message) \
    CALL(Bsend, bsend, 6, sent_by_message) \
    CALL(Ssend, ssend, 6, sent_by_message) \
    CALL(Rsend, rsend, 6, sent_by_message) \
    CALL(Isend, isend, 7, sent_by_message) \
    CALL(Ibsend, ibsend, 7, sent_by_message) \
    CALL(Issend, issend, 7, sent_by_message) \
    CALL(Irsend, irsend, 7, sent_by_message) \
    CALL(Sendrecv, sendrecv, 12, sent_by_message) \
    CALL(Sendrecv_replace, sendrecv_replace, 9, sent_by_message) \
    CALL(Recv, recv, 7, NULL) \
    CALL(Irecv, irecv, 7, NULL) \
    CALL(Mrecv, mrecv, 5, NULL) \
    CALL(Imrecv, imrecv, 5, NULL) \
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

#define COLLECTIVE_CALLS(CALL) \
    CALL(Barrier, barrier, 1, NULL) \
    CALL(Bcast, bcast, 5, sent_by_broadcast) \
    CALL(Reduce, reduce, 7, sent_by_reduce) \
    CALL(Allreduce, allreduce, 6, sent_by_all_reduce) \
    CALL(Scan, scan, 6, sent_by_all_reduce) \
    CALL(Exscan, exscan, 6, sent_by_all_reduce) \
    CALL(Reduce_scatter, reduce_scatter, 6, sent_by_reduce_scatter) \
    CALL(Reduce_scatter_block, reduce_scatter_block, 6, sent_by_reduce_scatter_block) \
    CALL(Gather, gather, 8, sent_by_gather) \
    CALL(Gatherv, gatherv, 9, sent_by_gather_v) \
    CALL(Allgather, allgather, 7, sent_by_all_gather) \
    CALL(Allgatherv, allgatherv, 8, sent_by_all_gather_v) \
    CALL(Scatter, scatter, 8, sent_by_scatter) \
    CALL(Scatterv, scatterv, 9, sent_by_scatter_v) \
    CALL(Alltoall, alltoall, 7, sent_by_all_to_all) \
    CALL(Alltoallv, alltoallv, 9, sent_by_all_to_all_v) \
    CALL(Alltoallw, alltoallw, 9, sent_by_all_to_all_w) \
    CALL(Neighbor_allgather, neighbor_allgather, 7, sent_by_all_gather) \
    CALL(Neighbor_allgatherv, neighbor_allgatherv, 8, sent_by_all_gather_v) \
    CALL(Neighbor_alltoall, neighbor_alltoall, 7, sent_by_to_neighbours) \
    CALL(Neighbor_alltoallv, neighbor_alltoallv, 9, sent_by_to_neighbours_v) \
    CALL(Neighbor_alltoallw, neighbor_alltoallw, 9, sent_by_to_neighbours_w) \
    CALL(Ibarrier, ibarrier, 2, NULL) \
    CALL(Ibcast, ibcast, 6, sent_by_broadcast) \
    CALL(Ireduce, ireduce, 8, sent_by_reduce) \
    CALL(Iallreduce, iallreduce, 7, sent_by_all_reduce) \
    CALL(Iscan, iscan, 7, sent_by_all_reduce) \
    CALL(Iexscan, iexscan, 7, sent_by_all_reduce) \
    CALL(Ireduce_scatter, ireduce_scatter, 7, sent_by_reduce_scatter) \
    CALL(Ireduce_scatter_block, ireduce_scatter_block, 7, sent_by_reduce_scatter_block) \
    CALL(Igather, igather, 9, sent_by_gather) \
    CALL(Igatherv, igatherv, 10, sent_by_gather_v) \
    CALL(Iallgather, iallgather, 8, sent_by_all_gather) \
    CALL(Iallgatherv, iallgatherv, 9, sent_by_all_gather_v) \
    CALL(Iscatter, iscatter, 9, sent_by_scatter) \
    CALL(Iscatterv, iscatterv, 10, sent_by_scatter_v) \
    CALL(Ialltoall, ialltoall, 8, sent_by_all_to_all) \
    CALL(Ialltoallv, ialltoallv, 10, sent_by_all_to_all_v) \
    CALL(Ialltoallw, ialltoallw, 10, sent_by_all_to_all_w) \
    CALL(Ineighbor_allgather, ineighbor_allgather, 8, sent_by_all_gather) \
    CALL(Ineighbor_allgatherv, ineighbor_allgatherv, 9, sent_by_all_gather_v) \
    CALL(Ineighbor_alltoall, ineighbor_alltoall, 8, sent_by_to_neighbours) \
    CALL(Ineighbor_alltoallv, ineighbor_alltoallv, 10, sent_by_to_neighbours_v) \
    CALL(Ineighbor_alltoallw, ineighbor_alltoallw, 10, sent_by_to_neighbours_w)

#define ONE_SIDED_CALLS(CALL) \
    CALL(Put, put, 8, sent_by_message) \
    CALL(Rput, rput, 9, sent_by_message) \
    CALL(Get, get, 8, NULL) \
    CALL(Rget, rget, 9, NULL) \
    CALL(Accumulate, accumulate, 9, sent_by_message) \
    CALL(Raccumulate, raccumulate, 10, sent_by_message) \
    CALL(Get_accumulate, get_accumulate, 12, sent_by_get_accumulate) \
    CALL(Rget_accumulate, rget_accumulate, 13, sent_by_get_accumulate) \
    CALL(Fetch_and_op, fetch_and_op, 7, sent_by_fetch_and_op) \
    CALL(Compare_and_swap, compare_and_swap, 7, sent_by_compare_and_swap) \
    CALL(Win_create, win_create, 6, NULL) \
    CALL(Win_create_dynamic, win_create_dynamic, 3, NULL) \
    CALL(Win_allocate, win_allocate, 6, NULL) \
    CALL(Win_allocate_shared, win_allocate_shared, 6, NULL) \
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

#define FILE_CALLS(CALL) \
    CALL(File_open, file_open, 5, NULL) \
    CALL(File_close, file_close, 1, NULL) \
    CALL(File_delete, file_delete, 2, NULL) \
    CALL(File_set_size, file_set_size, 2, NULL) \
    CALL(File_preallocate, file_preallocate, 2, NULL) \
    CALL(File_set_view, file_set_view, 6, NULL) \
    CALL(File_sync, file_sync, 1, NULL) \
    CALL(File_read, file_read, 5, NULL) \
    CALL(File_read_all, file_read_all, 5, NULL) \
    CALL(File_read_shared, file_read_shared, 5, NULL) \
    CALL(File_read_ordered, file_read_ordered, 5, NULL) \
    CALL(File_read_all_begin, file_read_all_begin, 4, NULL) \
    CALL(File_read_ordered_begin, file_read_ordered_begin, 4, NULL) \
    CALL(File_read_at, file_read_at, 6, NULL) \
    CALL(File_read_at_all, file_read_at_all, 6, NULL) \
    CALL(File_read_at_all_begin, file_read_at_all_begin, 5, NULL) \
    CALL(File_read_all_end, file_read_all_end, 3, NULL) \
    CALL(File_read_ordered_end, file_read_ordered_end, 3, NULL) \
    CALL(File_read_at_all_end, file_read_at_all_end, 3, NULL) \
    CALL(File_iread, file_iread, 5, NULL) \
    CALL(File_iread_all, file_iread_all, 5, NULL) \
    CALL(File_iread_shared, file_iread_shared, 5, NULL) \
    CALL(File_iread_at, file_iread_at, 6, NULL) \
    CALL(File_iread_at_all, file_iread_at_all, 6, NULL) \
    CALL(File_write, file_write, 5, sent_by_write) \
    CALL(File_write_all, file_write_all, 5, sent_by_write) \
    CALL(File_write_shared, file_write_shared, 5, sent_by_write) \
    CALL(File_write_ordered, file_write_ordered, 5, sent_by_write) \
    CALL(File_write_all_begin, file_write_all_begin, 4, sent_by_write) \
    CALL(File_write_ordered_begin, file_write_ordered_begin, 4, sent_by_write) \
    CALL(File_write_at, file_write_at, 6, sent_by_write_at) \
    CALL(File_write_at_all, file_write_at_all, 6, sent_by_write_at) \
    CALL(File_write_at_all_begin, file_write_at_all_begin, 5, sent_by_write_at) \
    CALL(File_write_all_end, file_write_all_end, 3, NULL) \
    CALL(File_write_ordered_end, file_write_ordered_end, 3, NULL) \
    CALL(File_write_at_all_end, file_write_at_all_end, 3, NULL) \
    CALL(File_iwrite, file_iwrite, 5, sent_by_write) \
    CALL(File_iwrite_all, file_iwrite_all, 5, sent_by_write) \
    CALL(File_iwrite_shared, file_iwrite_shared, 5, sent_by_write) \
    CALL(File_iwrite_at, file_iwrite_at, 6, sent_by_write_at) \
    CALL(File_iwrite_at_all, file_iwrite_at_all, 6, sent_by_write_at)

#define SET_UP_CALLS(CALL) \
    CALL(Init, init, 2, NULL) \
    CALL(Init_thread, init_thread, 4, NULL) \
    CALL(Comm_dup, comm_dup, 2, NULL) \
    CALL(Comm_dup_with_info, comm_dup_with_info, 3, NULL) \
    CALL(Comm_create, comm_create, 3, NULL) \
    CALL(Comm_create_group, comm_create_group, 4, NULL) \
    CALL(Comm_split, comm_split, 4, NULL) \
    CALL(Comm_split_type, comm_split_type, 5, NULL) \
    CALL(Intercomm_create, intercomm_create, 6, NULL) \
    CALL(Intercomm_merge, intercomm_merge, 3, NULL) \
    CALL(Cart_create, cart_create, 6, NULL) \
    CALL(Cart_sub, cart_sub, 3, NULL) \
    CALL(Graph_create, graph_create, 6, NULL) \
    CALL(Dist_graph_create, dist_graph_create, 9, NULL) \
    CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, NULL)

#define TIMED_CALLS(CALL) \
    POINT_TO_POINT_CALLS(CALL) COLLECTIVE_CALLS(CALL) ONE_SIDED_CALLS(CALL) FILE_CALLS(CALL) \
    SET_UP_CALLS(CALL)

/* These get no node. Their function, of requests.h, notes what each MPI_Start will send. */
#define REQUEST_CALLS(CALL) \
    CALL(Send_init, send_init, 7, request_will_send) \
    CALL(Bsend_init, bsend_init, 7, request_will_send) \
    CALL(Ssend_init, ssend_init, 7, request_will_send) \
    CALL(Rsend_init, rsend_init, 7, request_will_send) \
    CALL(Recv_init, recv_init, 7, request_will_receive)
// clang-format on

#endif
