// Kernels whose source is in a file.
#include "kernel_support.hpp"

namespace {

test::Kernel createFromFile(const std::string& path, const char* name) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create_from_file(&kernel, path.c_str(), name, "-DFURTHER=300"));
  return {kernel, gpurt_kernel_destroy};
}

TEST(SourceFiles, HeadersAreFoundBesideThemAndEachReadingIsFresh) {
  const test::Folder folder;
  folder.write("src/part.h", "const int Part = 20;");
  for (const int own : {1, 2}) {
    folder.write("src/f.c",
                 "\xEF\xBB\xBF#include \"part.h\"\r\nGPURT_KERNEL int f(int) { return FURTHER + Part + " +
                     std::to_string(own) + "; }");
    EXPECT_EQ(test::reduce(createFromFile(folder / "src/f.c", "f")), 320 + own);
  }
}

TEST(SourceFiles, ProblemsNameTheFile) {
  const test::Folder folder;
  folder.write("broken.c", "\n\nGPURT_KERNEL int f(int) { return missing; }");
  folder.write("wide.c", std::string("\xFF\xFEi\0n\0t\0", 8));
  EXPECT_TRUE(test::contains(test::refusalOf([&] { createFromFile(folder / "broken.c", "f"); }),
                             gpurt::backendName() == std::string("cuda") ? "broken.c(3)" : "broken.c:3"));
  EXPECT_REFUSED(createFromFile(folder / "absent.c", "f"), "absent.c\": No such file");
  EXPECT_REFUSED(createFromFile(folder / "", "f"), "Is a directory");
  EXPECT_REFUSED(createFromFile(folder / "wide.c", "f"), "save it as UTF-8");
}

}  // namespace
