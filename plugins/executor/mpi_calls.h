#ifndef EXECUTOR_MPI_CALLS_H
#define EXECUTOR_MPI_CALLS_H

#include <foschia/executor.h>

FOS_API extern const fos_executor foschia_mpi_calls;

#endif
