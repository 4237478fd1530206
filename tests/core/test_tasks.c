#include "../support.h"

#include <foschia/tasks.h>

#include <pthread.h>
#include <sched.h>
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

/* Memory for so many workers at once. */
typedef struct scarcity {
    job work;
    int room;
} scarcity;

static int square_if_room(void *context, void *worker, size_t index, fos_error *error)
{
    scarcity *all = context;
    sched_yield();
    if (all->work.workers > all->room)
        return fos_fail(error, "scan %zu: out of memory", index);
    return square(context, worker, index, error);
}

static void fewer_tasks_run_at_once_when_memory_runs_out(void **state)
{
    (void)state;
    for (int room = 0; room <= 3; room++) {
        scarcity all = {{.fails_from = COUNT}, room};
        fos_tasks tasks = {COUNT, &all, open_worker, close_worker, square_if_room, collect};
        fos_error error;
        assert_int_equal(fos_tasks_run(&tasks, 8, &error), room ? 0 : -1);
        assert_int_equal(all.work.collected, room ? COUNT : 0);
        assert_int_equal(all.work.workers, 0);
        if (!room)
            assert_contains(error.message, "scan 0: out of memory; close other programs");
    }
}

typedef struct tiling {
    size_t threads;
    atomic_int runs[COUNT], occupants[8], faults;
} tiling;

static void count_tile(void *context, size_t tile, size_t thread)
{
    tiling *work = context;
    work->runs[tile]++;
    if (thread >= work->threads || work->occupants[thread]++ != 0) {
        work->faults++;
        return;
    }
    if (tile % 16 == 0)
        sched_yield();
    work->occupants[thread]--;
}

static void each_tile_runs_once_and_alone_on_its_thread(void **state)
{
    (void)state;
    fos_error error;
    for (size_t threads = 8; threads >= 1; threads--) {
        assert_succeeds(fos_tiles_grant(threads, &error), error);
        assert_int_equal(fos_tiles_threads(), threads);
        for (size_t count = 0; count <= COUNT; count += 1 + count / 8) {
            tiling work = {.threads = threads};
            fos_tiles_run(count, count_tile, &work);
            assert_int_equal(work.faults, 0);
            for (size_t tile = 0; tile < COUNT; tile++)
                assert_int_equal(work.runs[tile], tile < count);
        }
    }
    assert_int_equal(fos_tiles_grant(0, &error), -1);
}

/* Returns only if the tiles overlap in time. */
static void meet(void *barrier, size_t tile, size_t thread)
{
    (void)tile, (void)thread;
    pthread_barrier_wait(barrier);
}

static void *meet_on_three_threads(void *found)
{
    fos_error error;
    pthread_barrier_t barrier;
    *(size_t *)found = fos_tiles_threads();
    if (fos_tiles_grant(3, &error) || pthread_barrier_init(&barrier, NULL, 3))
        return NULL;
    fos_tiles_run(3, meet, &barrier);
    pthread_barrier_destroy(&barrier);
    return found;
}

static void a_grant_belongs_to_one_thread(void **state)
{
    (void)state;
    fos_error error;
    assert_succeeds(fos_tiles_grant(2, &error), error);
    pthread_t other;
    size_t found = 0;
    void *met = NULL;
    assert_int_equal(pthread_create(&other, NULL, meet_on_three_threads, &found), 0);
    pthread_join(other, &met);
    assert_non_null(met);
    assert_int_equal(found, 1);
    assert_int_equal(fos_tiles_threads(), 2);
    assert_succeeds(fos_tiles_grant(1, &error), error);
}

TEST_MAIN(cmocka_unit_test(each_tile_runs_once_and_alone_on_its_thread),
          cmocka_unit_test(a_grant_belongs_to_one_thread),
          cmocka_unit_test(fewer_tasks_run_at_once_when_memory_runs_out),
          cmocka_unit_test(results_are_collected_in_order),
          cmocka_unit_test(the_earliest_failure_is_reported_at_any_thread_count))
