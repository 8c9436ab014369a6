// WAV and FLAC, by libsndfile.
#include "base/fail.hpp"
#include "io/formats/decoders.hpp"

#include <sndfile.hh>

namespace vicinal {

Sound decode_sound(const fs::path& path) {
  SndfileHandle file(path.string());
  if (file.error() != SF_ERR_NO_ERROR) {
    cut_short();
  }
  return {file.channels(), static_cast<double>(file.samplerate()), file.frames(),
          [file](Index count) mutable {
            std::vector<float> values(count * file.channels());
            values.resize(file.readf(values.data(), count) * file.channels());
            return values;
          }};
}

} // namespace vicinal
