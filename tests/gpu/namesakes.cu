// Compiled twice, for two modules whose kernels have one name.
static __global__ void namesake() {}

void LAUNCHER() {
    namesake<<<1, 1>>>();
}
