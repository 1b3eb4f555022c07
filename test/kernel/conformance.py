"""The samples that jupyter_kernel_test asks for."""

import unittest

import jupyter_kernel_test


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "isoflux"
    language_name = "typescript"
    file_extension = ".ts"
    code_hello_world = "console.log('hello, world')"
    code_stderr = "console.error('oops')"
    completion_samples = [{"text": "fromFunc", "matches": {"fromFunction"}}]
    complete_code_samples = ["1", "const a: number = 1", "function f() {\n}"]
    incomplete_code_samples = ["function f() {", "`text", "[1,"]
    invalid_code_samples = ["const = 1;", "1 2"]
    code_generate_error = "throw new Error('oops')"
    code_execute_result = [{"code": "6 * 7", "result": "42"}]
    code_display_data = [{"code": "display({ 'text/html': '<b>a</b>' }, { raw: true })", "mime": "text/html"}]
    code_inspect_sample = "slider"
    code_clear_output = "clearOutput()"


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "isoflux"
    support_iopub_welcome = True


if __name__ == "__main__":
    unittest.main()
