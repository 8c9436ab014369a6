// WAV and FLAC, by libsndfile.
#include "base/fail.hpp"
#include "io/formats/decoders.hpp"

#include <sndfile.h>

namespace vicinal {

Sound decode_sound(const fs::path& path) {
  SF_INFO info{};
  SNDFILE* const opened = sf_open(path.c_str(), SFM_READ, &info);
  if (opened == nullptr) {
    cut_short();
  }
  const std::shared_ptr<SNDFILE> file(opened, sf_close);
  return {info.channels, static_cast<double>(info.samplerate), info.frames,
          [file, channels = info.channels](Index count) {
            std::vector<float> values(count * channels);
            values.resize(sf_readf_float(file.get(), values.data(), count) * channels);
            return values;
          }};
}

} // namespace vicinal
