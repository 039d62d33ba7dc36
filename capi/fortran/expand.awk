# Joins the module's parts into the one source that is compiled and installed. A block from !each to !end is repeated
# - for every element type, if it has @TYPE@, @KIND@ or @CODE@;
# - for a `stat` of the default kind and one of the other kind, if it has @OTHER@, which tells their names apart.
BEGIN {
  kinds = split("I8 I16 I32 I64 F32 F64 C32 C64", kind)
  split("integer(c_int8_t) integer(c_int16_t) integer(c_int32_t) integer(c_int64_t) real(c_float) real(c_double) " \
        "complex(c_float_complex) complex(c_double_complex)", type)
}
function withStat(text, prefix, declaration) {
  gsub(/@OTHER@/, prefix, text)
  gsub(/@STAT@/, declaration, text)
  return text
}
/^ *!each$/ { block = ""; repeating = 1; next }
/^ *!end$/ {
  if (block ~ /@OTHER@/) {
    block = withStat(block, "", "integer, intent(out), optional :: stat") \
            withStat(block, "other_", "integer(other_kind), intent(out) :: stat")
  }
  for (k = 1; k <= (block ~ /@(TYPE|KIND|CODE)@/ ? kinds : 1); ++k) {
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
