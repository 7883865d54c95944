sources += base/assert.h base/atomic.h base/bits.h base/compiler.h base/urcu.h
