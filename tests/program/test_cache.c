#include "fixture.h"

#include "engine/program/cache.h"

#include <glob.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const char *const named_by_header = "#include \"name.h\"\nkernel void NAME() {}";

/* Whatever is compiled is stored in a new file. */
static ino_t sum_of_entries(void) {
    glob_t entries = {0};
    glob("cache/*/*", 0, NULL, &entries);
    ino_t sum = 0;
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        struct stat status;
        if (stat(entries.gl_pathv[i], &status) == 0) sum += status.st_ino;
    }
    globfree(&entries);
    return sum;
}

/* Returns whether the build ran the compiler. */
static bool build_expecting(const char *source, const char *options, const char *kernel) {
    ino_t before = sum_of_entries();
    struct program *program = built(request_for(source, options));
    assert_string_equal(program_kernel(program, 0)->name, kernel);
    program_release(program);
    return sum_of_entries() != before;
}

TEST(a_warm_build_compiles_nothing) {
    assert_true(build_expecting("kernel void NAME() {}", "-DNAME=a", "a"));
    assert_false(build_expecting("kernel void NAME() {}", "-D NAME=a", "a"));
    assert_true(build_expecting("kernel void NAME() {}", "-DNAME=b", "b"));
}

TEST(headers_are_part_of_the_key) {
    const char *options = "-I first -I \"second one\"";
    assert_true(directory_create("first") && directory_create("second one"));
    write_file("second one/name.h", "#define NAME a\n");
    assert_true(build_expecting(named_by_header, options, "a"));
    assert_false(build_expecting(named_by_header, options, "a"));
    write_file("second one/name.h", "#define NAME b\n");
    assert_true(build_expecting(named_by_header, options, "b"));
    write_file("first/name.h", "#define NAME c\n");
    assert_true(build_expecting(named_by_header, options, "c"));
}

TEST(a_source_that_asks_about_files_is_never_reused) {
    const char *source =
        "#if __has_include(\"x.h\")\nkernel void yes() {}\n#else\nkernel void no() {}\n#endif";
    build_expecting(source, NULL, "no");
    write_file("x.h", "");
    build_expecting(source, NULL, "yes");
}

TEST(a_damaged_entry_heals) {
    build_expecting("kernel void k() {}", NULL, "k");
    glob_t entries;
    assert_int_equal(glob("cache/*/*", 0, NULL, &entries), 0);
    struct text bytes = {0};
    assert_true(file_read(entries.gl_pathv[0], SIZE_MAX, &bytes));
    bytes.data[bytes.length / 2] ^= 1;
    const size_t lengths[] = {bytes.length, 3};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        assert_true(file_replace(entries.gl_pathv[0], bytes.data, lengths[i]));
        assert_true(build_expecting("kernel void k() {}", NULL, "k"));
        assert_false(build_expecting("kernel void k() {}", NULL, "k"));
    }
    text_free(&bytes);
    globfree(&entries);
}

TEST(an_unwritable_cache_is_no_error) {
    write_file("cache", "a file is in the way");
    build_expecting("kernel void k() {}", NULL, "k");
}

TEST(a_resident_compiler_is_no_child_of_the_program) {
    const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *option = string_printf("-DNAME=%s", names[i]);
        assert_true(build_expecting("kernel void NAME() {}", option, names[i]));
        free(option);
    }
    struct rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    assert_true(build_expecting("kernel void k() {}", NULL, "k"));
    getrusage(RUSAGE_CHILDREN, &after);
    assert_int_equal(after.ru_minflt, before.ru_minflt);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(small_entries_keep_to_the_limit_too) {
    setenv("ASSAY_CACHE_LIMIT", "1", 1);
    struct text value = {0};
    text_printf(&value, "%192s", "");
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) cache_put((struct cache_key){0, random_below(&seed, UINT32_MAX)}, &value);
    unsetenv("ASSAY_CACHE_LIMIT");
    glob_t entries;
    assert_int_equal(glob("cache/0/*", 0, NULL, &entries), 0);
    assert_in_range(entries.gl_pathc * 200, 1U << 15U, 1U << 16U);
    globfree(&entries);
    text_free(&value);
}

TEST(the_cache_keeps_to_its_limit_and_to_its_own_files) {
    setenv("ASSAY_CACHE_LIMIT", "1", 1);
    assert_true(directory_create("cache/0"));
    write_file("cache/0/precious", "");
    struct text value = {0};
    text_printf(&value, "%20000s", "");
    for (uint64_t i = 0; i < 200; i++) cache_put((struct cache_key){i, i}, &value);
    unsetenv("ASSAY_CACHE_LIMIT");
    glob_t entries;
    assert_int_equal(glob("cache/*/*", 0, NULL, &entries), 0);
    assert_in_range((entries.gl_pathc - 1) * value.length, 1U << 19U, 1U << 20U);
    assert_int_equal(access("cache/0/precious", F_OK), 0);
    globfree(&entries);
    text_free(&value);
}

/* Gives a null result if every read was whole. */
static void *hammer(void *letter) {
    const struct cache_key key = {1, 2};
    struct text mine = {0};
    for (int i = 0; i < 30000; i++) text_puts(&mine, letter);
    bool whole = true;
    for (int i = 0; i < 100 && whole; i++) {
        struct text seen = {0};
        cache_put(key, &mine);
        whole =
            cache_get(key, &seen) && seen.length == mine.length && seen.data[0] == seen.data[seen.length - 1];
        text_free(&seen);
    }
    text_free(&mine);
    return whole ? NULL : letter;
}

TEST(writers_never_tear_an_entry) {
    char letters[][2] = {"a", "b", "c"};
    pthread_t threads[COUNT_OF(letters)];
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, hammer, letters[i]), 0);
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        void *torn = NULL;
        pthread_join(threads[i], &torn);
        assert_null(torn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_warm_build_compiles_nothing),
                                       SCRATCH_TEST(headers_are_part_of_the_key),
                                       SCRATCH_TEST(a_source_that_asks_about_files_is_never_reused),
                                       SCRATCH_TEST(a_damaged_entry_heals),
                                       SCRATCH_TEST(an_unwritable_cache_is_no_error),
                                       SCRATCH_TEST(a_resident_compiler_is_no_child_of_the_program),
                                       SCRATCH_TEST(small_entries_keep_to_the_limit_too),
                                       SCRATCH_TEST(the_cache_keeps_to_its_limit_and_to_its_own_files),
                                       SCRATCH_TEST(writers_never_tear_an_entry)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
