sources += base/assert.h base/atomic.h base/bitmap.h base/bits.h base/compiler.h base/pool.h
sources += base/shown.h base/urcu.h
sources += base/tuning.h
