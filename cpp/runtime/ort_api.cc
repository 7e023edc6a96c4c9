#include "runtime/ort_api.h"

namespace ortops::ort {

void Throw(OrtStatus* status) {
  const Owned<OrtStatus> owned(status, api->ReleaseStatus);
  throw Error(api->GetErrorMessage(status));
}

}  // namespace ortops::ort
