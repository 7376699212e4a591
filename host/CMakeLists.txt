# From the bottom up: each folder uses only those before it.
foreach(folder platform format terrain scenario save sim inspect verify lab courses capi cli)
  add_subdirectory(${folder})
endforeach()
