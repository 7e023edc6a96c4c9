// Scores serialized Examples with a converted model, using only ONNX Runtime's C API.
//
//   cc score.c -I ORT_INCLUDE -L ORT_LIB -lonnxruntime -o score
//   ./score libortops.so model.onnx INPUT OUTPUT FILE...
//
// Each FILE holds one record. INPUT is the signature's input, and OUTPUT is a float output.

#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

static const OrtApi* ort;

static void Fail(const char* subject, const char* message) {
  fprintf(stderr, "%s: %s\n", subject, message);
  exit(1);
}

static void Check(OrtStatus* status) {
  if (status != NULL) Fail("score", ort->GetErrorMessage(status));
}

// Appends a file to the `size` bytes at `*data`, and returns the new size.
static int64_t Append(const char* path, uint8_t** data, int64_t size) {
  enum { kStep = 1 << 16 };
  FILE* file = fopen(path, "rb");
  if (file == NULL) Fail(path, "cannot be opened");
  while (!feof(file)) {
    if ((*data = realloc(*data, size + kStep)) == NULL) Fail(path, "out of memory");
    size += fread(*data + size, 1, kStep, file);
    if (ferror(file)) Fail(path, "cannot be read");
  }
  fclose(file);
  return size;
}

static OrtValue* Vector(void* values, int64_t count, size_t width, ONNXTensorElementDataType type) {
  OrtMemoryInfo* memory;
  OrtValue* vector;
  Check(ort->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &memory));
  Check(
      ort->CreateTensorWithDataAsOrtValue(memory, values, count * width, &count, 1, type, &vector));
  ort->ReleaseMemoryInfo(memory);
  return vector;
}

int main(int argc, char** argv) {
  if (argc < 6) Fail("usage", "score LIBORTOPS MODEL INPUT OUTPUT FILE...");
  ort = OrtGetApiBase()->GetApi(17);

  OrtEnv* env;
  OrtSessionOptions* options;
  OrtSession* session;
  Check(ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "score", &env));
  Check(ort->CreateSessionOptions(&options));
  Check(ort->RegisterCustomOpsLibrary_V2(options, argv[1]));
  Check(ort->CreateSession(env, argv[2], options, &session));

  // A packed input: the records end to end, and where each starts, followed by the byte count.
  const int count = argc - 5;
  uint8_t* data = NULL;
  int64_t* offsets = calloc(count + 1, sizeof *offsets);
  if (offsets == NULL) Fail("score", "out of memory");
  for (int i = 0; i < count; ++i) offsets[i + 1] = Append(argv[5 + i], &data, offsets[i]);
  char data_name[256], offsets_name[256];
  snprintf(data_name, sizeof data_name, "%s.data", argv[3]);
  snprintf(offsets_name, sizeof offsets_name, "%s.offsets", argv[3]);
  const char* input_names[] = {data_name, offsets_name};
  OrtValue* inputs[] = {
      Vector(data, offsets[count], sizeof *data, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8),
      Vector(offsets, count + 1, sizeof *offsets, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64)};

  const char* output_name = argv[4];
  OrtValue* output = NULL;
  Check(ort->Run(session, NULL, input_names, (const OrtValue* const*)inputs, 2, &output_name, 1,
                 &output));

  OrtTensorTypeAndShapeInfo* info;
  ONNXTensorElementDataType type;
  size_t size;
  void* scores;
  Check(ort->GetTensorTypeAndShape(output, &info));
  Check(ort->GetTensorElementType(info, &type));
  if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) Fail(output_name, "is not a float output");
  Check(ort->GetTensorShapeElementCount(info, &size));
  Check(ort->GetTensorMutableData(output, &scores));
  for (size_t i = 0; i < size; ++i) printf("%.9g\n", ((const float*)scores)[i]);

  ort->ReleaseTensorTypeAndShapeInfo(info);
  ort->ReleaseValue(output);
  ort->ReleaseValue(inputs[0]);
  ort->ReleaseValue(inputs[1]);
  ort->ReleaseSession(session);
  ort->ReleaseSessionOptions(options);
  ort->ReleaseEnv(env);
  free(offsets);
  free(data);
  return 0;
}
