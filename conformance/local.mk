# The suites of `foschia check`. The tests borrow their inputs.
noinst_LTLIBRARIES += conformance/libconformance.la
conformance_libconformance_la_LIBADD = $(XXHASH_LIBS)
conformance_libconformance_la_SOURCES = \
	conformance/candidates.c \
	conformance/clusterer.c \
	conformance/cohort.c \
	conformance/firings.c \
	conformance/firings.h \
	conformance/executor.c \
	conformance/extractor.c \
	conformance/filter.c \
	conformance/fitness.c \
	conformance/inference.c \
	conformance/layer.c \
	conformance/layer_fixture.c \
	conformance/layer_fixture.h \
	conformance/learner.c \
	conformance/models.c \
	conformance/models.h \
	conformance/moea.c \
	conformance/perturbation.c \
	conformance/problems.c \
	conformance/problems.h \
	conformance/reader.c \
	conformance/reducer.c \
	conformance/reductions.c \
	conformance/reductions.h \
	conformance/scenes.c \
	conformance/scenes.h \
	conformance/segmenter.c \
	conformance/selector.c \
	conformance/set.c \
	conformance/states.c \
	conformance/states.h \
	conformance/subject.c \
	conformance/subject.h \
	conformance/suite.c \
	conformance/suite.h \
	conformance/terms.c \
	conformance/terms.h \
	conformance/transformer.c \
	conformance/verdict.c \
	conformance/verdict.h
