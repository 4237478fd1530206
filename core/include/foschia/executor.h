/* Kind "executor": hands out tasks. */
#ifndef FOSCHIA_EXECUTOR_H
#define FOSCHIA_EXECUTOR_H

#include <foschia/plugin.h>

#define FOS_EXECUTOR_VERSION 1
#define FOS_EXECUTOR(table) .kind = "executor", .version = FOS_EXECUTOR_VERSION, .api = (table)

#endif
