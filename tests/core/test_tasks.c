#include "../support.h"

#include <foschia/tasks.h>

#include <stdatomic.h>

enum { COUNT = 500 };

typedef struct job {
    size_t fails_from, collected, squares[COUNT];
    atomic_int workers;
} job;

static void *open_worker(void *context, fos_error *error)
{
    (void)error;
    ((job *)context)->workers++;
    return context;
}

static void close_worker(void *worker)
{
    ((job *)worker)->workers--;
}

static int square(void *context, void *worker, size_t index, fos_error *error)
{
    (void)worker;
    job *work = context;
    work->squares[index] = index * index;
    return index >= work->fails_from ? fos_fail(error, "task %zu", index) : 0;
}

static int collect(void *context, size_t index, fos_error *error)
{
    job *work = context;
    if (index != work->collected++ || work->squares[index] != index * index)
        return fos_fail(error, "collected out of order");
    return 0;
}

static int run(job *work, size_t threads, fos_error *error)
{
    fos_tasks tasks = {COUNT, work, open_worker, close_worker, square, collect};
    return fos_tasks_run(&tasks, threads, error);
}

static void results_are_collected_in_order(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 8; threads++) {
        job work = {.fails_from = COUNT};
        fos_error error;
        assert_succeeds(run(&work, threads, &error), error);
        assert_int_equal(work.collected, COUNT);
        assert_int_equal(work.workers, 0);
    }
}

static void the_earliest_failure_is_reported_at_any_thread_count(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 8; threads++) {
        job work = {.fails_from = 123};
        fos_error error;
        assert_int_equal(run(&work, threads, &error), -1);
        assert_string_equal(error.message, "task 123");
        assert_int_equal(work.collected, 123);
        assert_int_equal(work.workers, 0);
    }
}

TEST_MAIN(cmocka_unit_test(results_are_collected_in_order),
          cmocka_unit_test(the_earliest_failure_is_reported_at_any_thread_count))
