/* Says which plugin crashed, and at what work, before the command dies. A program that only uses
 * the library keeps its signals to itself. */
#ifndef LUA_CRASH_H
#define LUA_CRASH_H

#include <foschia/registry.h>

/* Both are for the main thread, before any other starts. */
void watch_for_crashes(void);
/* Notes where each module lies in memory. NULL forgets them, before the registry is closed. */
void locate_plugins(const fos_registry *registry);

#endif
