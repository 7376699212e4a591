// Thread-local storage for an object with a destructor. MinGW would run the destructor of a plain
// `thread_local` on memory that it has already freed.
#pragma once

#ifdef __MINGW32__
#include <pthread.h>
#endif

namespace droves {

/// This thread's own object of this type.
template <class Value>
Value& per_thread() {
#ifdef __MINGW32__
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, [](void* value) { delete static_cast<Value*>(value); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Value());
  return *static_cast<Value*>(pthread_getspecific(key));
#else
  thread_local Value value;
  return value;
#endif
}

}  // namespace droves
