# A project of its own, which uses an installed Droves:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(droves_examples LANGUAGES C CXX)

if(NOT TARGET droves::droves)
  find_package(droves 0.1 REQUIRED)
endif()

add_executable(raid raid.c)
add_executable(game_loop game_loop.cpp)
target_compile_features(game_loop PRIVATE cxx_std_17)
target_link_libraries(raid PRIVATE droves::droves)
target_link_libraries(game_loop PRIVATE droves::droves)
