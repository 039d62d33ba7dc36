# Joins the module's parts into the one source that is compiled and installed, with a copy of each
# !each ... !end block for every element type.
BEGIN {
  kinds = split("I8 I16 I32 I64 F32 F64 C32 C64", kind)
  split("integer(c_int8_t) integer(c_int16_t) integer(c_int32_t) integer(c_int64_t) real(c_float) real(c_double) " \
        "complex(c_float_complex) complex(c_double_complex)", type)
}
/^ *!each$/ { block = ""; repeating = 1; next }
/^ *!end$/ {
  for (k = 1; k <= kinds; ++k) {
    copy = block
    gsub(/@TYPE@/, type[k], copy)
    gsub(/@KIND@/, tolower(kind[k]), copy)
    gsub(/@CODE@/, "GPURT_TYPE_" kind[k], copy)
    printf "%s", copy
  }
  repeating = 0
  next
}
repeating { block = block $0 "\n"; next }
{ print }
