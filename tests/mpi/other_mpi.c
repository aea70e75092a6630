/* With AS_LIBRARY, an MPI of a family that tmr does not know. Otherwise a program that uses it. */
int MPI_Send(const void *bytes, long count, const char *type, int rank, int tag, void *group);
int MPI_Finalize(void);

#ifdef AS_LIBRARY
int MPI_Send(const void *bytes, long count, const char *type, int rank, int tag, void *group) {
    return (int)count + rank + tag;
}

int MPI_Finalize(void) {
    return 0;
}
#else
int main(void) {
    return MPI_Send("", 1, "byte", 2, 3, 0) != 6 || MPI_Finalize();
}
#endif
