noinst_LTLIBRARIES += plugins/common/libfuzzy.la
plugins_common_libfuzzy_la_SOURCES = \
	plugins/common/bell.h \
	plugins/common/conjunction.c plugins/common/conjunction.h \
	plugins/common/footprint.c plugins/common/footprint.h \
	plugins/common/partitions.c plugins/common/partitions.h \
	plugins/common/ramps.c plugins/common/ramps.h \
	plugins/common/reduction.c plugins/common/reduction.h \
	plugins/common/votes.c plugins/common/votes.h \
	plugins/common/widths.c plugins/common/widths.h

noinst_LTLIBRARIES += plugins/common/libswitch.la
plugins_common_libswitch_la_SOURCES = \
	plugins/common/means.h \
	plugins/common/switch_points.c plugins/common/switch_points.h

noinst_LTLIBRARIES += plugins/common/libinputs.la
plugins_common_libinputs_la_SOURCES = \
	plugins/common/inputs.c plugins/common/inputs.h \
	plugins/common/numbers.c plugins/common/numbers.h \
	plugins/common/standard.c plugins/common/standard.h

noinst_LTLIBRARIES += plugins/common/libhead.la
plugins_common_libhead_la_SOURCES = \
	plugins/common/distance.c plugins/common/distance.h \
	plugins/common/head.c plugins/common/head.h \
	plugins/common/resample.c plugins/common/resample.h \
	plugins/common/transpose.h \
	plugins/common/sample.c plugins/common/sample.h

noinst_LTLIBRARIES += plugins/common/libbrain.la
plugins_common_libbrain_la_SOURCES = \
	plugins/common/brain.c plugins/common/brain.h \
	plugins/common/canvas.c plugins/common/canvas.h \
	plugins/common/enhancement.c plugins/common/enhancement.h
plugins_common_libbrain_la_LIBADD = plugins/common/libhead.la

noinst_LTLIBRARIES += plugins/common/libtraining.la
plugins_common_libtraining_la_SOURCES = \
	plugins/common/training/assembly.c plugins/common/training/assembly.h \
	plugins/common/training/augment.c plugins/common/training/augment.h \
	plugins/common/training/bilinear.h \
	plugins/common/training/checkpoint.c plugins/common/training/checkpoint.h \
	plugins/common/training/rows.h plugins/common/training/settings.h \
	plugins/common/training/trained.c plugins/common/training/trained.h \
	plugins/common/training/trainer.c plugins/common/training/trainer.h

noinst_LTLIBRARIES += plugins/common/libcox.la
plugins_common_libcox_la_SOURCES = plugins/common/cox.c plugins/common/cox.h

noinst_LTLIBRARIES += plugins/common/libthinning.la
plugins_common_libthinning_la_SOURCES = plugins/common/thinning.c plugins/common/thinning.h
