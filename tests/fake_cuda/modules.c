/* Modules, whose images are real cubins. A kernel's handle is its name, at an address of its own.
 */
#include "fake.h"

enum {
    MOST_MODULES = 16,
    MOST_IMAGE_BYTES = 1 << 17
};

/* It begins as the driver's own record does. */
static struct module {
    uint32_t kind, id;
    char image[MOST_IMAGE_BYTES];
    size_t size;
    char names[8][64];
} modules[MOST_MODULES];

void fake_load(uint32_t id, const char *cubin) {
    char path[512];
    (void)snprintf(path, sizeof path, "%s/%s.cubin", CUBIN_FOLDER, cubin);
    struct module *module = &modules[id];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    module->id = fake.hides_module_ids ? 99 : id;
    module->size = fread(module->image, 1, sizeof module->image, file);
    CHECK(feof(file) && fclose(file) == 0);
    fake_module(CUPTI_CBID_RESOURCE_MODULE_LOADED,
                &(CUpti_ModuleResourceData){id, module->size, module->image});
}

void fake_unload(uint32_t id) {
    fake_module(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                &(CUpti_ModuleResourceData){id, modules[id].size, modules[id].image});
}

const void *fake_image_of(uint32_t id, size_t *size) {
    *size = modules[id].size;
    return modules[id].image;
}

CUfunction fake_handle(uint32_t id, const char *symbol) {
    char(*name)[64] = modules[id].names;
    while (**name && strcmp(*name, symbol) != 0)
        name++;
    (void)snprintf(*name, sizeof *name, "%s", symbol);
    return (void *)*name;
}

CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc) {
    size_t id = ((uintptr_t)hfunc - (uintptr_t)modules) / sizeof *modules;
    if (id >= MOST_MODULES)
        return CUDA_ERROR_INVALID_HANDLE;
    *hmod = (void *)&modules[id];
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    *module = (void *)modules;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    *hfunc = fake_handle(0, name);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
    *dptr = fake.find_variable ? fake.find_variable(name, bytes) : 0;
    return *dptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* Every kernel takes one pointer. */
CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize) {
    *paramOffset = 0;
    *paramSize = sizeof(CUdeviceptr);
    return paramIndex == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
