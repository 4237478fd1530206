/* Workers take the next task as they come free. The caller's thread only collects. */
#include <foschia/tasks.h>

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

typedef struct schedule {
    const fos_tasks *tasks;
    pthread_mutex_t lock;
    pthread_cond_t changed;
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
    pthread_mutex_unlock(&plan->lock);
}

static void *work(void *shared)
{
    schedule *plan = shared;
    const fos_tasks *tasks = plan->tasks;
    fos_error error;
    void *worker = tasks->open_worker(tasks->context, &error);
    if (!worker) {
        record_failure(plan, 0, &error);
        return NULL;
    }
    pthread_mutex_lock(&plan->lock);
    while (plan->next < plan->failed_at) {
        size_t index = plan->next++;
        pthread_mutex_unlock(&plan->lock);
        int status = tasks->run(tasks->context, worker, index, &error);
        if (status)
            record_failure(plan, index, &error);
        pthread_mutex_lock(&plan->lock);
        plan->finished[index] = status == 0;
        pthread_cond_signal(&plan->changed);
    }
    pthread_mutex_unlock(&plan->lock);
    tasks->close_worker(worker);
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
                     .failed_at = tasks->count,
                     .finished = FOS_TAKE(&arena, bool, tasks->count)};
    if (!plan.finished)
        return fos_fail_memory(error);

    pthread_t workers[FOS_MAX_THREADS];
    size_t started = 0;
    for (; started < threads && started < tasks->count; started++) {
        int cause = pthread_create(&workers[started], NULL, work, &plan);
        if (cause) {
            fos_error_set(error, "cannot start thread %zu: %s; ask for fewer threads", started + 1,
                          strerror(cause));
            record_failure(&plan, 0, error);
            break;
        }
    }
    for (size_t index = 0; await_task(&plan, index); index++)
        if (tasks->collect && tasks->collect(tasks->context, index, error))
            record_failure(&plan, index, error);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i], NULL);

    pthread_cond_destroy(&plan.changed);
    pthread_mutex_destroy(&plan.lock);
    fos_arena_free(&arena);
    if (plan.failed_at == tasks->count)
        return 0;
    *error = plan.failure;
    return -1;
}

size_t fos_processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    /* A batch scheduler grants a job only some of the node's processors. */
    cpu_set_t granted;
    if (sched_getaffinity(0, sizeof granted, &granted) == 0)
        count = CPU_COUNT(&granted);
#endif
    return count < 1 ? 1 : count > FOS_MAX_THREADS ? FOS_MAX_THREADS : (size_t)count;
}
