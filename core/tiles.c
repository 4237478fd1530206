/* A thread that is granted others owns a crew of them, which sleeps between runs. The owner and
 * its crew take the next tile as they come free. */
#include <foschia/tasks.h>

#include <foschia/activity.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct crew {
    pthread_mutex_t lock;
    pthread_cond_t opened, emptied;
    uint64_t round; /* counts the runs */
    bool open;      /* a member that wakes after the last tile was taken stays out */
    bool dismissed;
    size_t busy, numbered;

    fos_tile *run;
    void *context;
    size_t count;
    atomic_size_t next;

    const fos_activity *owner;
    size_t size;
    pthread_t members[];
} crew;

static pthread_key_t own_crew;
static int key_failure;

static void take_tiles(crew *team, size_t thread)
{
    for (size_t tile; (tile = atomic_fetch_add(&team->next, 1)) < team->count;)
        team->run(team->context, tile, thread);
}

static void *serve(void *shared)
{
    crew *team = shared;
    pthread_mutex_lock(&team->lock);
    size_t thread = ++team->numbered;
    for (uint64_t served = 0; !team->dismissed;) {
        if (!team->open || served == team->round) {
            pthread_cond_wait(&team->opened, &team->lock);
            continue;
        }
        served = team->round;
        team->busy++;
        pthread_mutex_unlock(&team->lock);
        take_tiles(team, thread);
        pthread_mutex_lock(&team->lock);
        if (--team->busy == 0)
            pthread_cond_signal(&team->emptied);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static void *start_member(void *shared)
{
    return fos_activity_run(((crew *)shared)->owner, serve, shared);
}

static void dismiss(void *shared)
{
    crew *team = shared;
    if (!team)
        return;
    pthread_mutex_lock(&team->lock);
    team->dismissed = true;
    pthread_cond_broadcast(&team->opened);
    pthread_mutex_unlock(&team->lock);
    for (size_t i = 0; i < team->size; i++)
        pthread_join(team->members[i], NULL);
    pthread_cond_destroy(&team->opened);
    pthread_cond_destroy(&team->emptied);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

static void make_key(void)
{
    key_failure = pthread_key_create(&own_crew, dismiss);
}

static crew *current_crew(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    return key_failure ? NULL : pthread_getspecific(own_crew);
}

size_t fos_tiles_threads(void)
{
    const crew *team = current_crew();
    return team ? team->size + 1 : 1;
}

int fos_tiles_grant(size_t threads, fos_error *error)
{
    if (threads < 1 || threads > FOS_MAX_THREADS)
        return fos_fail(error, "threads must be from 1 to %d, not %zu", FOS_MAX_THREADS, threads);
    if (threads == fos_tiles_threads())
        return 0;
    if (key_failure)
        return fos_fail(error, "cannot keep threads: %s; ask for one", strerror(key_failure));
    dismiss(current_crew());
    pthread_setspecific(own_crew, NULL);
    if (threads == 1)
        return 0;

    crew *team = calloc(1, sizeof *team + (threads - 1) * sizeof team->members[0]);
    if (!team)
        return fos_fail_memory(error);
    team->owner = fos_activity_get();
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->opened, NULL);
    pthread_cond_init(&team->emptied, NULL);
    int cause = pthread_setspecific(own_crew, team);
    while (cause == 0 && team->size < threads - 1) {
        cause = pthread_create(&team->members[team->size], NULL, start_member, team);
        team->size += cause == 0;
    }
    if (cause == 0)
        return 0;
    pthread_setspecific(own_crew, NULL);
    dismiss(team);
    return fos_fail(error, "cannot start %zu threads: %s; ask for fewer", threads, strerror(cause));
}

void fos_tiles_run(size_t count, fos_tile *run, void *context)
{
    crew *team = count > 1 ? current_crew() : NULL;
    if (!team) {
        for (size_t tile = 0; tile < count; tile++)
            run(context, tile, 0);
        return;
    }
    pthread_mutex_lock(&team->lock);
    team->run = run;
    team->context = context;
    team->count = count;
    atomic_store(&team->next, 0);
    team->round++;
    team->open = true;
    pthread_cond_broadcast(&team->opened);
    pthread_mutex_unlock(&team->lock);

    take_tiles(team, 0);

    pthread_mutex_lock(&team->lock);
    team->open = false;
    while (team->busy)
        pthread_cond_wait(&team->emptied, &team->lock);
    pthread_mutex_unlock(&team->lock);
}
