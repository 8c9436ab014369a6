#!/bin/sh
# Learns from 50 Fashion-MNIST pictures a class, then classifies clean and damaged ones.
set -eu

vicinal=${VICINAL_COMMAND:-build/vicinal}
out=${1:-build/demo}
train=/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
test=/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
mkdir -p "$out"

echo "== Training on 50 pictures of each of 10 kinds of clothing"
"$vicinal" train $train --train-per-class 50 -o "$out/fashion.vicinal"
"$vicinal" predict "$out/fashion.vicinal" $test -o "$out/predictions.csv"

printf '\n== 10,000 clean test pictures\n'
"$vicinal" evaluate $train --train-per-class 50 --test $test

printf '\n== The same pictures, with a quarter of their pixels set to white\n'
"$vicinal" evaluate $train --train-per-class 50 --test $test --corrupt salt:0.25 --corrupt-on test

printf '\n== A report on the damaged pictures\n'
"$vicinal" report "$out/fashion.vicinal" $test --corrupt salt:0.25 -o "$out/report.html"

cat <<END

Now try your own data, such as a folder of pictures for each class:
  $vicinal train my_pictures/ --resize 32x32 -o my.vicinal
  $vicinal predict my.vicinal new_picture.png
END
