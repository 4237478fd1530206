lua_libbinding_la_SOURCES += \
	lua/binding/cases/clusters.c \
	lua/binding/cases/extraction.c \
	lua/binding/cases/lookalikes.c \
	lua/binding/cases/outlines.c \
	lua/binding/cases/outlines.h \
	lua/binding/cases/overlays.c \
	lua/binding/cases/requests.c \
	lua/binding/cases/requests.h \
	lua/binding/cases/segmentation.c \
	lua/binding/cases/source.c
