# Embeds files in the library TARGET. After NAMESPACE come pairs of a symbol and a file, and each
# symbol is defined as a std::string_view of its file.
function(droves_embed TARGET NAMESPACE)
  set(pairs ${ARGN})
  while(pairs)
    list(POP_FRONT pairs symbol file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    # As arrays of bytes: MSVC limits the length of a string literal.
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND embedded "constexpr char ${symbol}Bytes[] = {${bytes}};\n"
      "extern const std::string_view ${symbol} = {${symbol}Bytes, sizeof ${symbol}Bytes};\n")
  endwhile()
  file(CONFIGURE OUTPUT embedded.cpp @ONLY
    CONTENT "#include <string_view>\nnamespace @NAMESPACE@ {\n@embedded@}\n")
  target_sources(${TARGET} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
endfunction()
