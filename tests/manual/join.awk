# Makes one program of the C++ blocks of the pages given. A block with a main() is a program by itself. A page's other
# blocks run in order in one function, less their structs, which go before it. Compilers report the pages' own lines.
function closePage() {
  if (statements != "") addPart(structs "void run() {\n" statements "}\n")
  structs = statements = ""
}
function addPart(text) {
  parts = parts "namespace part" ++count " {\n" text "}\n"
  calls = calls "  part" count "::run();\n"
}

FNR == 1 { closePage() }
/^```cpp$/ { inBlock = 1; whole = ownStructs = ownStatements = ""; next }
!inBlock { next }
/^```$/ {
  inBlock = 0
  if (sub(/int main\(\)/, "void run()", whole)) addPart(whole)
  else { structs = structs ownStructs; statements = statements ownStatements }
  next
}
/^#include/ { includes = includes $0 "\n"; next }
{ line = "#line " FNR " \"" FILENAME "\"\n" $0 "\n"; whole = whole line }
/^struct / { inStruct = 1 }
inStruct { ownStructs = ownStructs line; inStruct = $0 != "};"; next }
{ ownStatements = ownStatements line }

END {
  closePage()
  print "#undef NDEBUG\n#include <cassert>\n#include <cstdio>\n#include <gpurt/algorithm.hpp>\n#include <stdexcept>"
  printf "%s%sint main() {\n%s}\n", includes, parts, calls
  exit count == 0
}
