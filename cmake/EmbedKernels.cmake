# cmake -DROOT=cl -DOUTPUT=file.c -P EmbedKernels.cmake writes the table that host/sources.h declares.
file(GLOB_RECURSE names RELATIVE ${ROOT} ${ROOT}/*.cl)
set(arrays "")
set(rows "")
foreach(name IN LISTS names)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${symbol}[] = { ${bytes} 0 };\n")
  string(APPEND rows "    { \"${name}\", (const char *)${symbol} },\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"host/sources.h\"\n${arrays}"
     "const clseis_kernel_source clseis_kernel_sources[] = {\n${rows}    { 0, 0 }\n};\n")
