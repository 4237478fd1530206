/* Workers take the next task as they come free. The caller's thread only collects.
 *
 * A worker that runs out of memory hands its task back and ends, so fewer run at once. The task
 * fails only if it runs out with no other worker left. */
#include <foschia/caller.h>
#include <foschia/tasks.h>

#include <foschia/machine.h>

#include <pthread.h>
#include <string.h>

enum { FIRST_GUESS = 1 << 30 }; /* bytes for a task: a large volume, with its filters */

typedef struct schedule {
    const fos_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t changed, vacated;
    fos_admission admission;
    size_t workers;   /* that have not ended */
    size_t *returned; /* tasks that were handed back */
    size_t returned_count;
    size_t next;      /* to hand out */
    size_t failed_at; /* the earliest failure, or the task count */
    bool *finished;
    fos_error failure;
} schedule;

static void record_failure(schedule *plan, size_t index, const fos_error *error)
{
    pthread_mutex_lock(&plan->lock);
    if (index < plan->failed_at) {
        plan->failed_at = index;
        plan->failure = *error;
    }
    pthread_cond_signal(&plan->changed);
    pthread_cond_broadcast(&plan->vacated);
    pthread_mutex_unlock(&plan->lock);
}

static bool has_task(schedule *plan)
{
    while (plan->returned_count > 0 && plan->returned[plan->returned_count - 1] >= plan->failed_at)
        plan->returned_count--;
    return plan->returned_count > 0 || plan->next < plan->failed_at;
}

/* These two are called with the lock, and release it meanwhile. */
static void dismiss(schedule *plan, void **worker)
{
    pthread_mutex_unlock(&plan->lock);
    plan->tasks->close_worker(*worker);
    *worker = NULL;
    pthread_mutex_lock(&plan->lock);
}

/* False if it handed the task back. */
static bool run_next(schedule *plan, void **worker)
{
    const fos_tasks *tasks = plan->tasks;
    size_t index = plan->returned_count ? plan->returned[--plan->returned_count] : plan->next++;
    bool is_alone = plan->workers == 1;
    pthread_mutex_unlock(&plan->lock);
    fos_error error;
    *worker = *worker ? *worker : tasks->open_worker(tasks->context, &error);
    bool failed = !*worker || tasks->run(tasks->context, *worker, index, &error);
    bool returns = failed && !is_alone && fos_ran_out_of_memory(&error);
    if (failed && !returns)
        record_failure(plan, index, &error);
    pthread_mutex_lock(&plan->lock);
    if (returns && *worker)
        dismiss(plan, worker);
    if (returns)
        plan->returned[plan->returned_count++] = index;
    plan->finished[index] = !failed;
    fos_admission_leave(&plan->admission);
    pthread_cond_signal(&plan->changed);
    pthread_cond_broadcast(&plan->vacated);
    return !returns;
}

static void *work(void *shared)
{
    schedule *plan = shared;
    void *worker = NULL;
    pthread_mutex_lock(&plan->lock);
    while (worker || has_task(plan)) {
        if (has_task(plan) && fos_admission_enter(&plan->admission)) {
            if (!run_next(plan, &worker) && plan->workers > 1)
                break;
        } else if (worker) {
            dismiss(plan, &worker); /* so that it holds no memory while it waits */
        } else {
            pthread_cond_wait(&plan->vacated, &plan->lock);
        }
    }
    plan->workers--;
    pthread_mutex_unlock(&plan->lock);
    return NULL;
}

static bool await_task(schedule *plan, size_t index)
{
    pthread_mutex_lock(&plan->lock);
    while (index < plan->failed_at && !plan->finished[index])
        pthread_cond_wait(&plan->changed, &plan->lock);
    bool succeeded = index < plan->failed_at;
    pthread_mutex_unlock(&plan->lock);
    return succeeded;
}

int fos_tasks_run(const fos_tasks *tasks, size_t threads, fos_error *error)
{
    if (threads < 1 || threads > FOS_MAX_THREADS)
        return fos_fail(error, "threads must be from 1 to %d, not %zu", FOS_MAX_THREADS, threads);
    fos_arena arena = {0};
    schedule plan = {.tasks = tasks,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .vacated = PTHREAD_COND_INITIALIZER,
                     .admission = fos_admission_start(
                         threads < tasks->count ? threads : tasks->count, FIRST_GUESS, 0),
                     .returned = FOS_TAKE(&arena, size_t, threads),
                     .failed_at = tasks->count,
                     .finished = FOS_TAKE(&arena, bool, tasks->count)};
    if (arena.failed) {
        fos_arena_free(&arena);
        return fos_fail_memory(error);
    }

    pthread_t workers[FOS_MAX_THREADS];
    int cause = 0;
    pthread_mutex_lock(&plan.lock);
    size_t started = 0;
    while (started < plan.admission.threads &&
           (cause = fos_thread_start(&workers[started], work, &plan)) == 0)
        plan.workers = ++started;
    pthread_mutex_unlock(&plan.lock);
    if (started == 0) {
        fos_error_set(error, FOS_NO_THREAD, strerror(cause));
        record_failure(&plan, 0, error);
    }
    for (size_t index = 0; await_task(&plan, index); index++)
        if (tasks->collect && tasks->collect(tasks->context, index, error))
            record_failure(&plan, index, error);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i], NULL);

    pthread_cond_destroy(&plan.changed);
    pthread_cond_destroy(&plan.vacated);
    pthread_mutex_destroy(&plan.lock);
    fos_arena_free(&arena);
    if (plan.failed_at == tasks->count)
        return 0;
    *error = plan.failure;
    fos_advise_on_memory(error);
    return -1;
}
