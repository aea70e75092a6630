"""Starts ranks with the launcher that MPIEXEC names."""

import os

from support import CommandTest

OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}


class LaunchTest(CommandTest):
    def start(self, ranks, *program, **inherited):
        command = [os.environ["MPIEXEC"], "-n", str(ranks), *program]
        return self.execute(*command, TMR_OUTPUT="out.json", **OPEN_MPI, **inherited)

    def launch(self, ranks, *program, **inherited):
        return self.start(ranks, *program, **inherited).stderr
