lib_LTLIBRARIES = core/libfoschia.la
core_libfoschia_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(FOS_DEFS_LDFLAGS)
core_libfoschia_la_LIBADD = lib/libnetwork.la $(JANSSON_LIBS) $(XXHASH_LIBS)
core_libfoschia_la_SOURCES = \
	core/arena.c \
	core/class_weights.c \
	core/component.c \
	core/error.c \
	core/extraction/case.c \
	core/extraction/extraction.c \
	core/extraction/plan.c \
	core/extraction/private.h \
	core/extraction/recall.c \
	core/fit.c \
	core/image/colour.c \
	core/image/colour.h \
	core/image/copies.c \
	core/image/geometry.c \
	core/image/geometry.h \
	core/image/image.c \
	core/image/lookalikes.c \
	core/image/marks.c \
	core/image/marks.h \
	core/image/paint.c \
	core/image/paint.h \
	core/image/region.c \
	core/image/similar.c \
	core/image/similar.h \
	core/image/thumbnail.c \
	core/image/values.c \
	core/metrics/measure.c \
	core/metrics/ratio.h \
	core/metrics/tally.c \
	core/names.c \
	core/noise.c \
	core/pages.h \
	core/random.c \
	core/read.c \
	core/registry.c \
	core/rules/bounds.c \
	core/rules/decision.c \
	core/rules/evaluator.c \
	core/rules/evaluator.h \
	core/rules/flip.c \
	core/rules/pool.c \
	core/rules/pool.h \
	core/rules/rulebase.c \
	core/rules/rulebase.h \
	core/rules/snapshot.c \
	core/rules/state.c \
	core/rules/trace.c \
	core/rules/view.c \
	core/rules/view.h \
	core/rules/words.c \
	core/segmentation/slices.c \
	core/segmentation/slices.h \
	core/segmentation/segmentation.c \
	core/sheet/decimal.c \
	core/sheet/decimal.h \
	core/sheet/layout.c \
	core/sheet/private.h \
	core/sheet/sheet.c \
	core/sheet/words.h \
	core/case_cache.c \
	core/store.c \
	core/table.c \
	core/tasks.c \
	core/tiles.c

pkginclude_HEADERS = \
	core/include/foschia/base.h \
	core/include/foschia/candidates.h \
	core/include/foschia/clusterer.h \
	core/include/foschia/cohort.h \
	core/include/foschia/device.h \
	core/include/foschia/executor.h \
	core/include/foschia/extraction.h \
	core/include/foschia/extractor.h \
	core/include/foschia/filter.h \
	core/include/foschia/fitness.h \
	core/include/foschia/image.h \
	core/include/foschia/inference.h \
	core/include/foschia/layer.h \
	core/include/foschia/learner.h \
	core/include/foschia/lookalikes.h \
	core/include/foschia/metrics.h \
	core/include/foschia/moea.h \
	core/include/foschia/network.h \
	core/include/foschia/optimiser.h \
	core/include/foschia/plugin.h \
	core/include/foschia/random.h \
	core/include/foschia/reader.h \
	core/include/foschia/registry.h \
	core/include/foschia/rulebase.h \
	core/include/foschia/rules.h \
	core/include/foschia/safetensors.h \
	core/include/foschia/segmentation.h \
	core/include/foschia/segmenter.h \
	core/include/foschia/selector.h \
	core/include/foschia/set.h \
	core/include/foschia/sheet.h \
	core/include/foschia/case_cache.h \
	core/include/foschia/store.h \
	core/include/foschia/table.h \
	core/include/foschia/tasks.h \
	core/include/foschia/transformer.h \
	core/include/foschia/vector.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = core/foschia.pc
