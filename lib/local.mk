# What plugins and the binding share. Plugins link one library, so it holds the kernel too.
lib_LTLIBRARIES = core/libfoschia.la
core_libfoschia_la_SOURCES =
core_libfoschia_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(FOS_DEFS_LDFLAGS)
core_libfoschia_la_LIBADD = core/libkernel.la lib/libshared.la lib/libsheet.la \
	$(DEFLATE_LIBS) $(JANSSON_LIBS) $(UTF8PROC_LIBS) $(XXHASH_LIBS)

# For plugin authors. A header that only the binding needs lies beside its source, and is not
# installed.
pkginclude_HEADERS += \
	lib/include/foschia/candidates.h \
	lib/include/foschia/device.h \
	lib/include/foschia/elementary.h \
	lib/include/foschia/fitness.h \
	lib/include/foschia/grey.h \
	lib/include/foschia/learner.h \
	lib/include/foschia/mask.h \
	lib/include/foschia/metrics.h \
	lib/include/foschia/network.h \
	lib/include/foschia/optimiser.h \
	lib/include/foschia/reader.h \
	lib/include/foschia/regression.h \
	lib/include/foschia/rulebase.h \
	lib/include/foschia/rules.h \
	lib/include/foschia/safetensors.h \
	lib/include/foschia/segmenter.h \
	lib/include/foschia/sheet.h \
	lib/include/foschia/store.h

# Linked into the binding alone.
noinst_LTLIBRARIES += lib/libprofile.la
lib_libprofile_la_SOURCES = \
	lib/profile/distance.c \
	lib/profile/pictures.c \
	lib/profile/private.h \
	lib/profile/profile.c \
	lib/profile/profile.h \
	lib/profile/ranges.c

noinst_LTLIBRARIES += lib/libshared.la
lib_libshared_la_SOURCES = \
	lib/cases/case_cache.c \
	lib/cases/case_cache.h \
	lib/cases/extraction.h \
	lib/cases/extraction/case.c \
	lib/cases/extraction/extraction.c \
	lib/cases/extraction/inspection.c \
	lib/cases/extraction/maps.c \
	lib/cases/extraction/plan.c \
	lib/cases/extraction/private.h \
	lib/cases/inspection.h \
	lib/cases/lookalikes.h \
	lib/cases/lookalikes/copies.c \
	lib/cases/lookalikes/lookalikes.c \
	lib/cases/lookalikes/similar.c \
	lib/cases/lookalikes/similar.h \
	lib/cases/lookalikes/thumbnail.c \
	lib/cases/lookalikes/thumbnail.h \
	lib/cases/lookalikes/tones.c \
	lib/cases/maps.h \
	lib/cases/segmentation.h \
	lib/cases/segmentation/segmentation.c \
	lib/cases/segmentation/stacks.c \
	lib/cases/segmentation/stacks.h \
	lib/cases/segmentation/training.c \
	lib/cases/source.h \
	lib/cases/source/keys.c \
	lib/cases/source/load.c \
	lib/cases/source/perturb.c \
	lib/image/colour.c \
	lib/image/colour.h \
	lib/image/marks.c \
	lib/image/marks.h \
	lib/image/overlay.c \
	lib/image/overlay.h \
	lib/image/paint.c \
	lib/image/paint.h \
	lib/image/region.c \
	lib/image/resample.c \
	lib/image/resample.h \
	lib/learner/class_weights.c \
	lib/learner/fit.c \
	lib/metrics/concordance.c \
	lib/metrics/concordance.h \
	lib/metrics/errors.c \
	lib/metrics/errors.h \
	lib/metrics/hausdorff.c \
	lib/metrics/hausdorff.h \
	lib/metrics/measure.c \
	lib/metrics/probabilities.c \
	lib/metrics/probabilities.h \
	lib/metrics/ratio.h \
	lib/metrics/tally.c \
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
	lib/network/tensors.c \
	lib/reader/read.c \
	lib/reader/text.c \
	lib/reader/text.h \
	lib/rules/bounds.c \
	lib/rules/aggregate.c \
	lib/rules/centroid.c \
	lib/rules/decision.c \
	lib/rules/evaluator.c \
	lib/rules/evaluator.h \
	lib/rules/flip.c \
	lib/rules/pool.c \
	lib/rules/pool.h \
	lib/rules/processor.c \
	lib/rules/regression.c \
	lib/rules/regression.h \
	lib/rules/regression_snapshot.c \
	lib/rules/regression_state.c \
	lib/rules/regression_words.c \
	lib/rules/rulebase.c \
	lib/rules/rulebase.h \
	lib/rules/snapshot.c \
	lib/rules/state.c \
	lib/rules/trace.c \
	lib/rules/view.c \
	lib/rules/view.h \
	lib/rules/words.c \
	lib/store/store.c \
	lib/table/order.c \
	lib/table/order.h \
	lib/table/statistics.c \
	lib/table/statistics.h

noinst_LTLIBRARIES += lib/libsheet.la
# So that no program has to load the C++ runtime.
lib_libsheet_la_CXXFLAGS = $(FOS_CXXFLAGS) -fno-exceptions -fno-rtti
lib_libsheet_la_SOURCES = \
	lib/sheet/bytes.h \
	lib/sheet/columns.c \
	lib/sheet/decimal.cpp \
	lib/sheet/decimal.h \
	lib/sheet/delimited.c \
	lib/sheet/layout.c \
	lib/sheet/long_numbers.c \
	lib/sheet/plain_numbers.c \
	lib/sheet/printing.c \
	lib/sheet/printing.h \
	lib/sheet/private.h \
	lib/sheet/sheet.c \
	lib/sheet/words.h
