noinst_LTLIBRARIES += lib/libnetwork.la
lib_libnetwork_la_SOURCES = \
	lib/network/architecture.c \
	lib/network/backward.c \
	lib/network/calls.c \
	lib/network/cpu.c \
	lib/network/forward.c \
	lib/network/loss.c \
	lib/network/memory.c \
	lib/network/memory.h \
	lib/network/network.c \
	lib/network/optimiser.c \
	lib/network/private.h \
	lib/network/safetensors.c \
	lib/network/schedule.c \
	lib/network/tensors.c
