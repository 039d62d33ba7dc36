# Joins the module's parts into the one source that is compiled and installed. A block from !each to !end is repeated
# - for every element type, or those that follow !each, if it has @TYPE@, @KIND@ or @CODE@;
# - for a `stat` of the default kind and one of the other kind, if it has @OTHER@, which tells their names apart.
# A line with !arguments FIRST LAST is repeated for those of a kernel's arguments, with @N@ as the number. What stands
# between { and } is repeated within the line instead.
BEGIN {
  numbers = "I8 I16 I32 I64 F32 F64 C32 C64"
  kinds = split(numbers " L8 L32 L64", kind)
  split("integer(c_int8_t) integer(c_int16_t) integer(c_int32_t) integer(c_int64_t) real(c_float) real(c_double) " \
        "complex(c_float_complex) complex(c_double_complex) logical(c_bool) logical(4) logical(8)", type)
  split(numbers " BOOL I32 I64", code)
}
function withStat(text, prefix, declaration) {
  gsub(/@OTHER@/, prefix, text)
  gsub(/@STAT@/, declaration, text)
  return text
}
function numbered(text, n) {
  gsub(/@N@/, n, text)
  return text
}
function forArguments(line, first, last,    n, text, parts) {
  sub(/ *!arguments.*/, "", line)
  if (split(line, parts, /[{}]/) == 1) {
    for (n = first; n <= last; ++n) text = text numbered(line, n) (n < last ? "\n" : "")
    return text
  }
  for (n = first; n <= last; ++n) text = text numbered(parts[2], n) (n == last ? "" : (n - first) % 8 == 7 ? ", &\n      " : ", ")
  return parts[1] text parts[3]
}
/^[^#!]*[^ #!] +!arguments [0-9]+ [0-9]+$/ { $0 = forArguments($0, $(NF - 1) + 0, $NF + 0) }
/^ *!each/ { block = ""; repeating = 1; chosen = $2 == "number" ? numbers : NF > 1 ? $0 : ""; next }
/^ *!end$/ {
  if (block ~ /@OTHER@/) {
    block = withStat(block, "", "integer, intent(out), optional :: stat") \
            withStat(block, "other_", "integer(other_kind), intent(out) :: stat")
  }
  for (k = 1; k <= (block ~ /@(TYPE|KIND|CODE)@/ ? kinds : 1); ++k) {
    if (chosen != "" && index(" " chosen " ", " " kind[k] " ") == 0) continue
    copy = block
    gsub(/@TYPE@/, type[k], copy)
    gsub(/@KIND@/, tolower(kind[k]), copy)
    gsub(/@CODE@/, "GPURT_TYPE_" code[k], copy)
    printf "%s", copy
  }
  repeating = 0
  next
}
repeating { block = block $0 "\n"; next }
{ print }
