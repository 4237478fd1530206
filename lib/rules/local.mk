noinst_LTLIBRARIES += lib/librules.la
lib_librules_la_SOURCES = \
	lib/rules/bounds.c \
	lib/rules/decision.c \
	lib/rules/evaluator.c \
	lib/rules/evaluator.h \
	lib/rules/flip.c \
	lib/rules/pool.c \
	lib/rules/pool.h \
	lib/rules/rulebase.c \
	lib/rules/rulebase.h \
	lib/rules/snapshot.c \
	lib/rules/state.c \
	lib/rules/trace.c \
	lib/rules/view.c \
	lib/rules/view.h \
	lib/rules/words.c
