#!/bin/sh
# Learns from 50 Fashion-MNIST pictures a class, then classifies clean and damaged ones.
set -eu

vicinal=${VICINAL_COMMAND:-build/vicinal}
out=${1:-build/demo}
data=/usr/share/datasets/fashion-mnist
train=$out/train.ubyte
test=$out/t10k.ubyte

# The first 1,000 pictures of each part. Names read better than the data's own numbers.
mkdir -p "$out"
for part in train t10k; do
  {
    printf '\0\0\10\3\0\0\3\350\0\0\0\34\0\0\0\34' # IDX: 1000 x 28 x 28 bytes
    gzip -dc $data/$part-images-idx3-ubyte.gz | tail -c +17 | head -c 784000
  } >"$out/$part.ubyte"
  gzip -dc $data/$part-labels-idx1-ubyte.gz | od -An -v -j8 -N1000 -tu1 -w1 |
    awk 'BEGIN { split("T-shirt trousers pullover dress coat sandal shirt trainer bag boot", name) }
         { print name[$1 + 1] }' >"$out/$part.txt"
done

evaluate() {
  "$vicinal" evaluate "$train" --labels "$out/train.txt" --train-per-class 50 \
    --test "$test" --test-labels "$out/t10k.txt" "$@"
}

echo "== Training on 50 pictures of each of 10 kinds of clothing"
"$vicinal" train "$train" --labels "$out/train.txt" --train-per-class 50 -o "$out/fashion.vicinal"

printf '\n== 1,000 clean test pictures\n'
evaluate

printf '\n== The same pictures, with a quarter of their pixels set to white\n'
evaluate --corrupt salt:0.25 --corrupt-on test

printf '\n== Moved by up to a tenth of their size, and turned by up to 10 degrees\n'
evaluate --corrupt move:0.1 --corrupt-on test

printf '\n== With a fifth of each covered\n'
evaluate --corrupt cover:0.2 --corrupt-on test

printf '\n== A page on how the model does on damaged pictures, and why\n'
"$vicinal" report "$out/fashion.vicinal" "$test" --labels "$out/t10k.txt" --corrupt move:0.1+salt:0.25 -o "$out/report.html"

cat <<END

Now try your own data, such as a folder of pictures for each class:
  $vicinal train my_pictures/ -o my.vicinal
  $vicinal predict my.vicinal new_picture.png
END
