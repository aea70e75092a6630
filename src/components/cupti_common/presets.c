#include "components/cupti_common/presets.h"

#include "support/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const struct preset presets[] = {
    {"memory", "DRAM bytes, bandwidth, and its share of the peak", PART_MEMORY},
    {"flops", "fp16, fp32, fp64 and tensor operations, their rate, and its share of the peak",
     PART_FLOPS},
    {"roofline", "memory, flops and arithmetic intensity",
     PART_MEMORY | PART_FLOPS | PART_INTENSITY},
    {"occupancy", "how full and how busy the SMs are", PART_OCCUPANCY},
    {"cache", "traffic and hit rates of L1 and L2", PART_CACHE},
    {"stalls", "why warps wait", PART_STALLS},
    {NULL}};

#define FLOPS(op, quantity, weight)                                                                \
    { "sm__sass_thread_inst_executed_op_" op "_pred_on.sum", PART_FLOPS, false, quantity, weight }
#define PEAK(op, quantity, weight)                                                                 \
    {                                                                                              \
        "sm__sass_thread_inst_executed_op_" op "_pred_on.sum.peak_sustained", PART_FLOPS, false,   \
            quantity, weight                                                                       \
    }
#define TENSOR(types)                                                                              \
    { "sm__ops_path_tensor_src_" types ".sum", PART_FLOPS, false, TENSOR_FLOPS, 1 }
#define STALL(reason)                                                                              \
    { "smsp__warp_issue_stalled_" reason "_per_warp_active.pct", PART_STALLS, true }

const struct preset_counter preset_counters[] = {
    {"dram__bytes_read.sum", PART_MEMORY, true, DRAM_BYTES, 1},
    {"dram__bytes_write.sum", PART_MEMORY, true, DRAM_BYTES, 1},
    {"dram__bytes_op_read.sum", PART_MEMORY, true, DRAM_BYTES, 1},
    {"dram__bytes_op_write.sum", PART_MEMORY, true, DRAM_BYTES, 1},
    {"dram__bytes.sum.peak_sustained_elapsed.per_second", PART_MEMORY, false, DRAM_PEAK, 1},

    /* A range's own duration would include the time that the GPU sat idle. */
    {"gr__cycles_active.max", PART_MEMORY | PART_FLOPS, false, BUSY_CYCLES, 1},
    {"gr__cycles_elapsed.avg.per_second", PART_MEMORY | PART_FLOPS, false, BUSY_CLOCK, 1},
    {"gpu__time_duration.sum", PART_DURATION, false, DURATION, 1},

    /* An fp16 instruction has two lanes, whether or not the code uses both. */
    FLOPS("hadd", FP16_FLOPS, 2),
    FLOPS("hmul", FP16_FLOPS, 2),
    FLOPS("hfma", FP16_FLOPS, 4),
    FLOPS("fadd", FP32_FLOPS, 1),
    FLOPS("fmul", FP32_FLOPS, 1),
    FLOPS("ffma", FP32_FLOPS, 2),
    FLOPS("fadd2", FP32_FLOPS, 2),
    FLOPS("fmul2", FP32_FLOPS, 2),
    FLOPS("ffma2", FP32_FLOPS, 4),
    FLOPS("dadd", FP64_FLOPS, 1),
    FLOPS("dmul", FP64_FLOPS, 1),
    FLOPS("dfma", FP64_FLOPS, 2),
    PEAK("hfma", FP16_PEAK, 4),
    PEAK("ffma", FP32_PEAK, 2),
    PEAK("dfma", FP64_PEAK, 2),
    {"sm__cycles_elapsed.avg.per_second", PART_FLOPS, false, SM_CLOCK, 1},
    {"sm__pipe_tensor_cycles_active.sum", PART_FLOPS, false, TENSOR_CYCLES, 1},
    {"sm__pipe_tensor_cycles_active.sum.peak_sustained", PART_FLOPS, false, TENSOR_PEAK, 1},

    /* No chip has two of these that overlap. */
    TENSOR("bf16_dst_fp32"),
    TENSOR("fp16"),
    TENSOR("fp16_bf16_tf32_dst_fp32"),
    TENSOR("fp16_dst_fp16"),
    TENSOR("fp16_dst_fp32"),
    TENSOR("fp4_dst_fp32"),
    TENSOR("fp4_fp6_dst_fp16"),
    TENSOR("fp4_fp6_dst_fp32"),
    TENSOR("fp4_fp6_fp8_dst_fp16"),
    TENSOR("fp4_fp6_fp8_dst_fp32"),
    TENSOR("fp64"),
    TENSOR("fp8"),
    TENSOR("fp8_dst_fp16"),
    TENSOR("fp8_dst_fp32"),
    TENSOR("int1"),
    TENSOR("int4"),
    TENSOR("int8"),
    TENSOR("tf32_dst_fp32"),

    {"sm__warps_active.avg.pct_of_peak_sustained_active", PART_OCCUPANCY, true},
    {"smsp__warps_eligible.avg.per_cycle_active", PART_OCCUPANCY, true},
    {"smsp__issue_active.avg.pct_of_peak_sustained_active", PART_OCCUPANCY, true},
    {"sm__warps_launched.sum", PART_OCCUPANCY, true},

    {"l1tex__t_bytes.sum", PART_CACHE, true},
    {"l1tex__t_sector_hit_rate.pct", PART_CACHE, true},
    {"lts__t_bytes.sum", PART_CACHE, true},
    {"lts__t_sector_hit_rate.pct", PART_CACHE, true},

    STALL("barrier"),
    STALL("branch_resolving"),
    STALL("dispatch_stall"),
    STALL("drain"),
    STALL("gmma"),
    STALL("imc_miss"),
    STALL("lg_throttle"),
    STALL("long_scoreboard"),
    STALL("math_pipe_throttle"),
    STALL("membar"),
    STALL("mio_throttle"),
    STALL("misc"),
    STALL("no_instruction"),
    STALL("not_selected"),
    STALL("selected"),
    STALL("short_scoreboard"),
    STALL("sleeping"),
    STALL("tex_throttle"),
    STALL("wait"),
    {NULL}};

static double busy_seconds(const double *q) {
    return q[BUSY_CYCLES] / q[BUSY_CLOCK];
}

static struct ratio dram_bandwidth(const double *q) {
    return (struct ratio){q[DRAM_BYTES], busy_seconds(q)};
}

static struct ratio dram_peak_share(const double *q) {
    return (struct ratio){100 * q[DRAM_BYTES], q[DRAM_PEAK] * busy_seconds(q)};
}

/* Not fp16: the compiler loads constants with fp16 instructions, which can outnumber all others. */
static double all_flops(const double *q) {
    return q[FP32_FLOPS] + q[FP64_FLOPS] + q[TENSOR_FLOPS];
}

static struct ratio flop_rate(const double *q) {
    return (struct ratio){all_flops(q), busy_seconds(q)};
}

static struct ratio fp16_flop_rate(const double *q) {
    return (struct ratio){q[FP16_FLOPS], busy_seconds(q)};
}

/* Of the kind of arithmetic that is nearest to its own peak. */
static struct ratio flop_peak_share(const double *q) {
    double cycles = fmax(fmax(q[FP32_FLOPS] / q[FP32_PEAK], q[FP64_FLOPS] / q[FP64_PEAK]),
                         q[TENSOR_CYCLES] / q[TENSOR_PEAK]);
    return (struct ratio){isnan(all_flops(q)) ? NAN : 100 * cycles, q[SM_CLOCK] * busy_seconds(q)};
}

static struct ratio arithmetic_intensity(const double *q) {
    return (struct ratio){all_flops(q), q[DRAM_BYTES]};
}

const struct derived_metric derived_metrics[] = {
    {"dram_bandwidth", "bytes/s", TMR_GAUGE, PART_MEMORY, .ratio = dram_bandwidth},
    {"dram_peak_share", "%", TMR_GAUGE, PART_MEMORY, .ratio = dram_peak_share},
    {"flops_fp16", "flops", TMR_EXCLUSIVE, PART_FLOPS, FP16_FLOPS},
    {"flops_fp32", "flops", TMR_EXCLUSIVE, PART_FLOPS, FP32_FLOPS},
    {"flops_fp64", "flops", TMR_EXCLUSIVE, PART_FLOPS, FP64_FLOPS},
    {"flops_tensor", "flops", TMR_EXCLUSIVE, PART_FLOPS, TENSOR_FLOPS},
    {"flop_rate", "flops/s", TMR_GAUGE, PART_FLOPS, .ratio = flop_rate},
    {"fp16_flop_rate", "flops/s", TMR_GAUGE, PART_FLOPS, .ratio = fp16_flop_rate},
    {"flop_peak_share", "%", TMR_GAUGE, PART_FLOPS, .ratio = flop_peak_share},
    {"arithmetic_intensity", "flops/byte", TMR_GAUGE, PART_INTENSITY,
     .ratio = arithmetic_intensity},
    {NULL}};

void presets_publish_peaks(const double *q) {
    const struct {
        const char *key;
        double number;
    } peaks[] = {{"gpu_peak_dram_bandwidth", q[DRAM_PEAK]},
                 {"gpu_peak_fp16_rate", q[FP16_PEAK] * q[SM_CLOCK]},
                 {"gpu_peak_fp32_rate", q[FP32_PEAK] * q[SM_CLOCK]},
                 {"gpu_peak_fp64_rate", q[FP64_PEAK] * q[SM_CLOCK]}};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        char text[24];
        if (isfinite(peaks[i].number) &&
            snprintf(text, sizeof text, "%" PRIu64, (uint64_t)peaks[i].number) > 0)
            tmr_metadata(peaks[i].key, text);
    }
}
